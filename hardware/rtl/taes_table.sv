// T-table number ROW: 256 x 32 bits, read in one cycle whatever the index.
// With INVERSE, the inverse cipher's table follows it, in the spare half of the same block RAM.
module taes_table #(
    parameter int ROW = 0,
    parameter int INVERSE = 0
) (
    input  logic               clk,
    input  logic [7+INVERSE:0] index,
    output logic [       31:0] entry
);

  (* rom_style = "block" *) logic [31:0] rom[256 << INVERSE];

  initial begin
    for (int i = 0; i < 256; i++) rom[i] = taes_pkg::mix_byte(ROW, taes_pkg::SBOX[8*i+:8]);
    for (int i = 256; i < 256 << INVERSE; i++)
      rom[i] = taes_pkg::unmix(32'(taes_pkg::INVERSE_SBOX[8*(i-256)+:8]) << 8 * ROW);
  end

  // verilator lint_off UNUSEDSIGNAL
  logic [31:0] stored;
  // verilator lint_on UNUSEDSIGNAL

  always_ff @(posedge clk) stored <= rom[index];

  // Two bytes of a forward entry are equal. Reading one for both saves registers further on.
  for (genvar i = 0; i < 4; i++) begin : g_byte
    assign entry[8*i+:8] = stored[8*(INVERSE == 0 && i == (ROW + 2) % 4 ? (ROW + 1) % 4 : i)+:8];
  end

endmodule
