// The CTR counter block or the T-AES tweak: 16 bytes that count big-endian and wrap at 2^128.
//
// It counts in four words, whose carries are worked out a cycle ahead. So a step must not come in
// the cycle after a load or another step, nor in the cycle in which `down` changes.
module taes_counter (
    input  logic         clk,
    input  logic         load,
    input  logic [127:0] first,
    input  logic         step,
    output logic [127:0] value,
    input  logic         down = 1'b0
);

  function automatic logic [31:0] reverse_bytes(input logic [31:0] word);
    return {word[7:0], word[15:8], word[23:16], word[31:24]};
  endfunction

  logic [3:1] wraps;
  logic [3:0] moves;

  // Word 3 is the least significant.
  assign moves = {1'b1, wraps[3], &wraps[3:2], &wraps[3:1]};

  always_ff @(posedge clk) begin
    for (int w = 1; w < 4; w++) wraps[w] <= value[32*w+:32] == {32{!down}};
    for (int w = 0; w < 4; w++) begin
      if (step && moves[w])
        value[32*w+:32] <= reverse_bytes(reverse_bytes(value[32*w+:32]) + {{31{down}}, 1'b1});
    end
    if (load) value <= first;
  end

endmodule
