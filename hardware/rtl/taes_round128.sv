// The round unit's 128-bit form: a whole round, with ShiftRows done by picking bytes.
// It takes a state every 4 / LANES cycles and answers taes_pkg::round_latency(LANES) cycles later:
// 8, 6 or 3 for 1, 2 or 4 lanes.
// Like the unit, it is for trusted logic only.
module taes_round128 #(
    parameter int LANES = 4,
    parameter int INVERSE = 0
) (
    input logic clk,
    input logic rst,

    input logic        rk_we,
    input logic [ 5:0] rk_addr,
    input logic [31:0] rk_data,

    input  logic               valid_in,    // ignored unless ready_in
    output logic               ready_in,
    input  logic [      127:0] state_in,
    input  logic [3+INVERSE:0] round,       // {inverse, the round key's number}
    input  logic               last_round,
    input  logic [      127:0] rk_addend,

    output logic         valid_out,
    output logic [127:0] state_out   // meaningful with valid_out
);

  localparam int WIDTH = 32 * LANES;

  logic [127:0] picked;

  for (genvar i = 0; i < 16; i++) begin : g_pick
    // Row r = i % 4 comes from r columns further on, or further back in the inverse cipher.
    assign picked[8*i+:8] = INVERSE != 0 && round[3+INVERSE]
        ? state_in[8*((i+12*(i%4))%16)+:8] : state_in[8*((i+4*(i%4))%16)+:8];
  end

  logic unit_valid_in, unit_last_round, unit_valid_out;
  logic [5+INVERSE:0] rk_sel;
  logic [WIDTH-1:0] tidx, unit_addend, mixout;

  taes_round_unit #(.LANES(LANES), .INVERSE(INVERSE)) unit (
      .clk, .rst, .rk_we, .rk_addr, .rk_data, .tidx, .rk_sel, .mixout,
      .valid_in  (unit_valid_in),
      .last_round(unit_last_round),
      .rk_addend (unit_addend),
      .valid_out (unit_valid_out)
  );

  if (LANES == 4) begin : g_whole
    assign ready_in = 1'b1;
    assign {unit_valid_in, tidx, unit_addend} = {valid_in, picked, rk_addend};
    assign {rk_sel, unit_last_round} = {round, 2'd0, last_round};
    assign {valid_out, state_out} = {unit_valid_out, mixout};
  end else begin : g_in_turn
    localparam logic [1:0] STEP = 2'(LANES);
    localparam logic [1:0] FINAL_WORD = 2'(4 - LANES);

    logic [127:0] columns, addends;
    logic [3+INVERSE:0] held_round;
    logic [1:0] word_in, word_out;

    assign ready_in = !unit_valid_in || word_in == FINAL_WORD;
    assign {tidx, unit_addend} = {columns[WIDTH-1:0], addends[WIDTH-1:0]};
    assign rk_sel = {held_round, word_in};

    always_ff @(posedge clk) begin
      if (ready_in) begin
        {unit_valid_in, columns, addends} <= {valid_in, picked, rk_addend};
        {held_round, unit_last_round} <= {round, last_round};
      end else begin
        columns <= columns >> WIDTH;
        addends <= addends >> WIDTH;
      end
      if (unit_valid_in) word_in <= word_in + STEP;

      state_out <= {mixout, state_out[127:WIDTH]};
      valid_out <= unit_valid_out && word_out == FINAL_WORD;
      if (unit_valid_out) word_out <= word_out + STEP;

      if (rst) {unit_valid_in, word_in, valid_out, word_out} <= '0;
    end
  end

endmodule
