// One column of a round, before its key word: four lookups, then the XOR tree or the S-box path.
// `column` follows the inputs by two cycles.
module taes_lane #(
    parameter int INVERSE = 0
) (
    input  logic        clk,
    input  logic [31:0] tidx,        // byte r indexes table r
    input  logic        last_round,
    output logic [31:0] column,
    input  logic        inverse = 1'b0
);

  logic [3:0][31:0] entry_1, entry;
  logic [31:0] substituted;
  logic last_round_1, last_round_2;

  for (genvar row = 0; row < 4; row++) begin : g_row
    taes_table #(.ROW(row), .INVERSE(INVERSE)) lookup (
        .clk,
        .index((8 + INVERSE)'({inverse, tidx[8*row+:8]})),
        .entry(entry_1[row])
    );

    // A T-table is an S-box too. MixColumns passes a byte to the next row with the factor 1.
    // InvMixColumns has no such factor, but in both the four factors add up to 1.
    assign substituted[8*row+:8] = INVERSE == 0 ? entry[row][8*((row+1)%4)+:8]
        : entry[row][31:24] ^ entry[row][23:16] ^ entry[row][15:8] ^ entry[row][7:0];
  end

  // A block RAM takes most of a cycle to answer, so nothing stands between it and a register.
  always_ff @(posedge clk) begin
    entry <= entry_1;
    {last_round_2, last_round_1} <= {last_round_1, last_round};
  end

  assign column = last_round_2 ? substituted : (entry[0] ^ entry[1]) ^ (entry[2] ^ entry[3]);

endmodule
