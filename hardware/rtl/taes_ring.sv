// Sends whitened blocks round and round the round unit until they are encrypted or decrypted.
//
// The ring never stalls. Blocks follow each other in it, so the pipeline is full although each
// round needs the one before, and a new block takes the place of one that leaves in that very
// cycle. Each stays for rounds * round_latency(LANES) cycles, so they leave in order.
module taes_ring #(
    parameter int LANES = 4,
    parameter int INVERSE = 0
) (
    input logic clk,
    input logic rst,

    input logic        rk_we,
    input logic [ 5:0] rk_addr,
    input logic [31:0] rk_data,
    input logic [ 3:0] rounds,   // 10, 12 or 14

    input  logic         valid_in,
    output logic         ready_in,
    input  logic [127:0] block_in,

    input  logic         tweaked,
    input  logic [127:0] tweak,
    output logic         tweak_used,  // a block starts its middle round: the next needs its own

    output logic         valid_out,
    output logic [127:0] block_out,  // an intermediate state unless valid_out

    input logic inverse = 1'b0  // steady while any block is in the ring
);

  localparam int LATENCY = taes_pkg::round_latency(LANES);
  localparam int INTERVAL = 4 / LANES;

  // These travel beside the states: element k is about the one that entered k + 1 cycles ago.
  logic [LATENCY-1:0] comes_back;
  logic [LATENCY-1:1] next_is_last, next_is_tweaked;
  logic [LATENCY-1:0][3:0] next_round;

  // A state that comes back cannot wait, so a new block must keep in step with all of them.
  logic [LATENCY-1:0] in_the_way;
  for (genvar k = 0; k < LATENCY; k++) begin : g_way
    assign in_the_way[k] = comes_back[k] && (k == LATENCY - 1 || (k + 1) % INTERVAL != 0);
  end

  logic again, starts, last_round, round_ready, round_done;
  logic [3:0] round, following;  // numbers of round keys: the inverse cipher counts them down

  assign again = comes_back[LATENCY-1];
  assign ready_in = round_ready && in_the_way == '0;
  assign starts = again || (valid_in && ready_in);
  assign round = again ? next_round[LATENCY-1] : inverse ? rounds - 4'd1 : 4'd1;
  assign following = inverse ? round - 4'd1 : round + 4'd1;
  assign last_round = next_is_last[LATENCY-1];
  assign tweak_used = next_is_tweaked[LATENCY-1];
  assign valid_out = round_done && !again;

  taes_round128 #(.LANES(LANES), .INVERSE(INVERSE)) round128 (
      .clk, .rst, .rk_we, .rk_addr, .rk_data, .last_round,
      .round    ((4 + INVERSE)'({inverse, round})),
      .valid_in (starts),
      .ready_in (round_ready),
      .state_in (again ? block_out : block_in),
      .rk_addend(tweak_used ? tweak : '0),
      .valid_out(round_done),
      .state_out(block_out)
  );

  always_ff @(posedge clk) begin
    comes_back <= {comes_back[LATENCY-2:0], starts && !last_round};
    next_round <= {next_round[LATENCY-2:0], following};
    // These two start a cycle late, from registers: `round` has far to go in its own cycle.
    next_is_last <= {
      next_is_last[LATENCY-2:1], comes_back[0] && next_round[0] == (inverse ? 4'd0 : rounds)
    };
    next_is_tweaked <= {
      next_is_tweaked[LATENCY-2:1], comes_back[0] && tweaked && next_round[0] == rounds >> 1
    };
    if (rst) {comes_back, next_is_last, next_is_tweaked} <= '0;
  end

endmodule
