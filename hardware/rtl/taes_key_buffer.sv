// 60 round-key words (240 bytes), addressed by {round, word}, in one bank for each lane.
// Round 15 does not exist: it ignores writes and reads as zero.
module taes_key_buffer #(
    parameter int LANES = 4
) (
    input  logic                clk,
    input  logic                rk_we,
    input  logic [         5:0] rk_addr,
    input  logic [        31:0] rk_data,
    input  logic [         5:0] rk_sel,   // rounded down to a multiple of LANES
    output logic [32*LANES-1:0] words     // one cycle after rk_sel
);

  localparam int WORDS = 60;
  localparam int BANK_BITS = $clog2(LANES);

  for (genvar lane = 0; lane < LANES; lane++) begin : g_bank
    // Block RAM would be nearly empty, and its slow output would precede the tweak's adder.
    (* ram_style = "distributed" *) logic [31:0] bank[WORDS/LANES];

    always_ff @(posedge clk) begin
      if (rk_we && rk_addr < 6'(WORDS) && (rk_addr & 6'(LANES - 1)) == 6'(lane))
        bank[rk_addr[5:BANK_BITS]] <= rk_data;
      words[32*lane+:32] <= rk_sel < 6'(WORDS) ? bank[rk_sel[5:BANK_BITS]] : '0;
    end
  end

endmodule
