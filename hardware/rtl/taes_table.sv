// T-table number ROW: 256 x 32 bits, read in one cycle whatever the index.
module taes_table #(
    parameter int ROW = 0
) (
    input  logic        clk,
    input  logic [ 7:0] index,
    output logic [31:0] entry
);

  (* rom_style = "block" *) logic [31:0] rom[256];

  initial for (int i = 0; i < 256; i++) rom[i] = taes_pkg::mix_byte(ROW, taes_pkg::SBOX[8*i+:8]);

  always_ff @(posedge clk) entry <= rom[index];

endmodule
