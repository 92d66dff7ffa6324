// Takes a key schedule as a stream of 44, 52 or 60 words and programs the round unit with it.
//
// Every operation is one pass over all 64 addresses, with zeros where there is no word to write.
// So a short key leaves nothing of a longer one, and clearing is loading no words at all.
module taes_key_loader #(
    parameter int INVERSE = 0
) (
    input logic clk,
    input logic clear,

    input  logic        enable,
    input  logic        tvalid,
    output logic        tready,
    input  logic [31:0] tdata,
    input  logic        tlast,

    output logic        rk_we,
    output logic [ 5:0] rk_addr,
    output logic [31:0] rk_data,

    output logic         busy,
    output logic         loaded,
    output logic [  3:0] rounds,
    // Round key 0, or the last for the inverse cipher. Adding it outside the unit saves each block
    // an eleventh pass.
    output logic [127:0] whitening,
    input  logic         inverse = 1'b0
);

  logic zeroing, accepted, at_end, whole, may_be_last;
  logic [5:0] address;
  logic [127:0] first_key, last_key;

  assign tready = enable && !zeroing;
  assign accepted = tvalid && tready;
  assign at_end = address == '1;
  assign whole = address == {4'd10, 2'd3} || address == {4'd12, 2'd3} || address == {4'd14, 2'd3};

  assign whitening = INVERSE != 0 && inverse ? last_key : first_key;

  always_ff @(posedge clk) begin
    // The port follows a cycle behind, which keeps the handshake off the buffer's write enables.
    {rk_we, rk_addr} <= {accepted || zeroing, address};
    rk_data <= accepted ? tdata : '0;
    may_be_last <= accepted || (zeroing && !loaded);

    if (rk_we && rk_addr[5:2] == 4'd0) first_key <= {rk_data, first_key[127:32]};
    if (may_be_last) last_key <= {rk_data, last_key[127:32]};

    if (zeroing) begin
      address <= address + 6'd1;
      if (at_end) {zeroing, busy} <= '0;
    end else if (accepted) begin
      // Too long a schedule stays at the end, so that its length cannot wrap to a good one.
      if (!at_end) address <= address + 6'd1;
      if (tlast && !whole) address <= '0;
      busy <= 1'b1;
      zeroing <= tlast;
      loaded <= tlast && whole;
      rounds <= address[5:2];
    end

    if (clear) begin
      {zeroing, busy} <= '1;
      {address, loaded, rounds} <= '0;
    end
  end

endmodule
