// Takes a key schedule as a stream of 44, 52 or 60 words and programs the round unit with it.
//
// Every operation is one pass over all 64 addresses, with zeros where there is no word to write.
// So a short key leaves nothing of a longer one, and clearing is loading no words at all.
module taes_key_loader (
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
    // Round key 0. Adding it outside the unit saves each block an eleventh pass.
    output logic [127:0] whitening
);

  logic zeroing, accepted, at_end, whole;

  assign tready = enable && !zeroing;
  assign accepted = tvalid && tready;
  assign at_end = rk_addr == '1;
  assign whole = rk_addr == {4'd10, 2'd3} || rk_addr == {4'd12, 2'd3} || rk_addr == {4'd14, 2'd3};

  assign rk_we = accepted || zeroing;
  assign rk_data = zeroing ? '0 : tdata;

  always_ff @(posedge clk) begin
    if (rk_we && rk_addr[5:2] == 4'd0) whitening <= {rk_data, whitening[127:32]};

    if (zeroing) begin
      rk_addr <= rk_addr + 6'd1;
      if (at_end) {zeroing, busy} <= '0;
    end else if (accepted) begin
      // Too long a schedule stays at the end, so that its length cannot wrap to a good one.
      if (!at_end) rk_addr <= rk_addr + 6'd1;
      if (tlast && !whole) rk_addr <= '0;
      busy <= 1'b1;
      zeroing <= tlast;
      loaded <= tlast && whole;
      rounds <= rk_addr[5:2];
    end

    if (clear) begin
      {zeroing, busy} <= '1;
      {rk_addr, loaded, rounds} <= '0;
    end
  end

endmodule
