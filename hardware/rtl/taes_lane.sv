// One column of a round, before its key word: four lookups, then the XOR tree or the S-box path.
// `column` follows the inputs by two cycles.
module taes_lane (
    input  logic        clk,
    input  logic [31:0] tidx,        // byte r indexes table r
    input  logic        last_round,
    output logic [31:0] column
);

  logic [31:0] entry[4];
  logic [31:0] substituted;
  logic last_round_1;

  for (genvar row = 0; row < 4; row++) begin : g_row
    taes_table #(.ROW(row)) lookup (.clk, .index(tidx[8*row+:8]), .entry(entry[row]));

    // MixColumns passes a byte to the next row with the factor 1, so the T-table is an S-box too.
    assign substituted[8*row+:8] = entry[row][8*((row+1)%4)+:8];
  end

  always_ff @(posedge clk) begin
    last_round_1 <= last_round;
    column <= last_round_1 ? substituted : (entry[0] ^ entry[1]) ^ (entry[2] ^ entry[3]);
  end

endmodule
