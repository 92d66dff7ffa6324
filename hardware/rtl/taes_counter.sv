// The CTR counter block or the T-AES tweak: 16 bytes that count big-endian and wrap at 2^128.
module taes_counter (
    input  logic         clk,
    input  logic         load,
    input  logic [127:0] first,
    input  logic         step,
    output logic [127:0] value
);

  function automatic logic [127:0] reverse_bytes(input logic [127:0] block);
    for (int i = 0; i < 16; i++) reverse_bytes[8*i+:8] = block[8*(15-i)+:8];
  endfunction

  always_ff @(posedge clk) begin
    if (load) value <= first;
    else if (step) value <= reverse_bytes(reverse_bytes(value) + 128'd1);
  end

endmodule
