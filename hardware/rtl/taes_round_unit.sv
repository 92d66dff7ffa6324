// The T-table round unit. Each lane computes, in three cycles and once every cycle,
//
//   mixout = T0[tidx[0]] ^ T1[tidx[1]] ^ T2[tidx[2]] ^ T3[tidx[3]] ^ key word
//
// or, in the last round, the four S-box bytes ^ key word. Lane l takes key word rk_sel + l,
// and rk_sel is a multiple of LANES. Each table is one block RAM of 256 x 32 bits, and the last
// round picks its S-box bytes out of the same entries.
//
//   cycle        0    1    2    3    4    5
//   valid_in     1    1    0    0    0    0
//   tidx         A    B
//   valid_out    0    0    0    1    1    0
//   mixout       0    0    0    A'   B'   0
//
// With INVERSE, a seventh bit of rk_sel asks for a round of FIPS 197's equivalent inverse cipher.
// The unit applies InvMixColumns to the key word itself, so one schedule serves both directions.
//
// The key buffer has no read port, but whoever chooses tidx can solve mixout for the key word:
// only trusted logic may drive this unit or see its output.
module taes_round_unit #(
    parameter int LANES = 4,   // 1, 2 or 4
    parameter int INVERSE = 0  // 0 or 1
) (
    input logic clk,
    input logic rst,  // drops what is in the pipeline, and leaves the key buffer as it is

    // Programming port: writes a word of the 240-byte key buffer.
    input logic        rk_we,
    input logic [ 5:0] rk_addr,  // {round, word}
    input logic [31:0] rk_data,

    input logic                       valid_in,
    input logic [LANES-1:0][3:0][7:0] tidx,
    input logic [5+INVERSE:0]         rk_sel,      // {inverse, round, word}
    input logic                       last_round,
    // T-AES's tweak, added to the key words; zero for AES. The carry passes from one valid input
    // to the next until word 0 comes again, so a tweaked round's words must come in order.
    input logic [32*LANES-1:0]        rk_addend,

    output logic                valid_out,
    output logic [32*LANES-1:0] mixout      // zero unless valid_out
);

  localparam int WIDTH = 32 * LANES;

  if (LANES != 1 && LANES != 2 && LANES != 4) begin : g_bad_lanes
    $error("LANES must be 1, 2 or 4");
  end
  if (INVERSE != 0 && INVERSE != 1) begin : g_bad_inverse
    $error("INVERSE must be 0 or 1");
  end

  // A suffix names the stage whose register holds the value.
  logic valid_1, valid_2, first_word_1, carry, inverse, unmixes_1, unmixes_2;
  logic [WIDTH-1:0] key_1, addend_1, key_2, round_key_2, columns_2;
  logic [WIDTH:0] sum;

  taes_key_buffer #(.LANES(LANES)) keys (
      .clk, .rk_we, .rk_addr, .rk_data,
      .rk_sel(rk_sel[5:0]),
      .words (key_1)
  );

  assign inverse = INVERSE != 0 && rk_sel[5+INVERSE];

  for (genvar l = 0; l < LANES; l++) begin : g_lane
    taes_lane #(.INVERSE(INVERSE)) lane (
        .clk, .last_round, .inverse,
        .tidx  (tidx[l]),
        .column(columns_2[32*l+:32])
    );

    assign round_key_2[32*l+:32] =
        INVERSE != 0 && unmixes_2 ? taes_pkg::unmix(key_2[32*l+:32]) : key_2[32*l+:32];
  end

  if (LANES < 4) begin : g_ripple
    assign sum = {1'b0, key_1} + {1'b0, addend_1} + {WIDTH'(0), carry && !first_word_1};
  end else begin : g_select
    // A carry through 128 bits would set the clock, so the upper half is added both ways.
    logic [64:0] lower;
    logic [63:0] upper, upper_plus_1;
    logic unused_carry;

    assign lower = {1'b0, key_1[63:0]} + {1'b0, addend_1[63:0]};
    assign upper = key_1[127:64] + addend_1[127:64];
    assign upper_plus_1 = key_1[127:64] - ~addend_1[127:64];
    assign sum = {1'b0, lower[64] ? upper_plus_1 : upper, lower[63:0]};
    assign unused_carry = carry && first_word_1;
  end

  always_ff @(posedge clk) begin
    addend_1 <= rk_addend;
    first_word_1 <= rk_sel[1:0] >> $clog2(LANES) == 2'd0;

    {unmixes_2, unmixes_1} <= {unmixes_1, inverse && !last_round};

    key_2 <= sum[WIDTH-1:0];
    if (valid_1) carry <= sum[WIDTH];

    mixout <= valid_2 ? columns_2 ^ round_key_2 : '0;
    {valid_out, valid_2, valid_1} <= {valid_2, valid_1, valid_in};

    if (rst) {valid_out, valid_2, valid_1, carry, mixout} <= '0;
  end

endmodule
