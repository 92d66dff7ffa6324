// taes_core as an AXI4-Lite peripheral with an interrupt.
//
// 00     FEATURES    read   Bits 3 to 0: LANES. Bit 4: INVERSE. Bit 5: KEY_EXPANSION.
// 04     STATUS      read   Bits 0 to 5: IDLE, KEY_LOADED, WANTS_INPUT, HAS_OUTPUT, REFUSED, ERROR.
// 08     IRQ_ENABLE  both   irq is high while one of these bits is set in STATUS.
// 0c     ERASE       write  At any time: drops the message, and overwrites the key, IV and data.
//                           It is done at IDLE.
// 10     KEY         write  Starting at IDLE, the words of a key or schedule, but for the last.
// 14     KEY_LAST    write  The last word.
// 18     LENGTH      write  The next message's bytes. Write it before each command.
// 1c     COMMAND     write  At IDLE, starts a message. It takes any cmd_op of the core except 3.
// 20-2c  IV          write  The first counter block or tweak. It does not advance: write a new one
//                           for each message.
// 30     DATA_IN     write  At WANTS_INPUT, four words. Pad the last block with anything.
// 34     DATA_OUT    read   At HAS_OUTPUT, four words. Zeros pad the last block.
//
// T-AES gives a block only after the next has come, so serve both data registers in one loop. REFUSED
// means that the core refused the message, and is set only after all the input. The next command or
// ERASE clears REFUSED and ERROR.
//
// No access ever waits for the core, so none can hang the bus. One outside this table, or a write of
// less than a word, does nothing, gets SLVERR and sets ERROR. Only results can be read: no path leads
// from a key to rdata.
module taes_axil #(
    parameter int LANES = 4,
    parameter int INVERSE = 0,
    parameter int KEY_EXPANSION = 0
) (
    input  logic clk,
    input  logic rst,  // synchronous and active high
    output logic irq,  // a level: some bit is set in both STATUS and IRQ_ENABLE

    input  logic        s_axil_awvalid,
    output logic        s_axil_awready,
    input  logic [ 5:0] s_axil_awaddr,
    input  logic        s_axil_wvalid,
    output logic        s_axil_wready,
    input  logic [31:0] s_axil_wdata,
    input  logic [ 3:0] s_axil_wstrb,
    output logic        s_axil_bvalid,
    input  logic        s_axil_bready,
    output logic [ 1:0] s_axil_bresp,

    input  logic        s_axil_arvalid,
    output logic        s_axil_arready,
    input  logic [ 5:0] s_axil_araddr,
    output logic        s_axil_rvalid,
    input  logic        s_axil_rready,
    output logic [31:0] s_axil_rdata,
    output logic [ 1:0] s_axil_rresp
);

  localparam logic [5:0] FEATURES = 6'h00, STATUS = 6'h04, IRQ_ENABLE = 6'h08, ERASE = 6'h0c;
  localparam logic [5:0] KEY = 6'h10, KEY_LAST = 6'h14, LENGTH = 6'h18, COMMAND = 6'h1c;
  localparam logic [5:0] IV_0 = 6'h20, IV_1 = 6'h24, IV_2 = 6'h28, IV_3 = 6'h2c;
  localparam logic [5:0] DATA_IN = 6'h30, DATA_OUT = 6'h34;
  localparam logic [1:0] OKAY = 2'b00, SLVERR = 2'b10;

  logic erases, key_ready, key_loaded, cmd_ready, in_valid, in_ready, in_last;
  logic out_valid, out_ready, out_bytes, out_refused, unused_out_last;
  logic [15:0] in_keep;
  logic [15:1] unused_out_keep;
  logic [3:0][31:0] iv, in_block, out_block;

  // ---- Status

  logic error, refused, idle, wants_input, has_output, in_message;
  logic [5:0] status, irq_enable;

  assign idle = cmd_ready && !out_valid && !erases;
  assign wants_input = in_message && !in_valid;
  assign has_output = out_bytes && !erases;
  assign status = {error, refused, has_output, wants_input, key_loaded && !erases, idle};

  // ---- Writes. Address and data are taken together, and acted on in the next cycle.

  // `write` is `writing` with all four byte strobes.
  logic writing, write, allowed, known_op, puts_key, commands, puts_length, puts_data;
  logic [5:0] address;
  logic [31:0] data;  // zero but for that cycle, so no key word stays here

  assign s_axil_wready = s_axil_awready;
  assign puts_key = write && (address == KEY || address == KEY_LAST) && key_ready && !out_valid;
  assign commands = write && address == COMMAND && idle && known_op;
  assign puts_length = write && address == LENGTH && !in_message;
  assign puts_data = write && address == DATA_IN && wants_input;

  always_comb begin
    case (address)
      IRQ_ENABLE, ERASE, IV_0, IV_1, IV_2, IV_3: allowed = write;
      default: allowed = puts_key || commands || puts_length || puts_data;
    endcase
  end

  always_ff @(posedge clk) begin
    s_axil_awready <= s_axil_awvalid && s_axil_wvalid
        && !(s_axil_awready || writing || s_axil_bvalid);
    writing <= s_axil_awready;
    write <= s_axil_awready && s_axil_wstrb == '1;
    known_op <= s_axil_wdata[31:2+INVERSE] == '0 && s_axil_wdata[1:0] != taes_pkg::OP_CLEAR;
    address <= s_axil_awaddr;
    data <= s_axil_awready ? s_axil_wdata : '0;

    if (s_axil_bready) s_axil_bvalid <= 1'b0;
    if (writing) {s_axil_bvalid, s_axil_bresp} <= {1'b1, allowed ? OKAY : SLVERR};

    if (write && address == IRQ_ENABLE) irq_enable <= data[5:0];
    erases <= rst || (write && address == ERASE);
    irq <= (status & irq_enable) != '0;

    if (rst) {s_axil_awready, writing, write, s_axil_bvalid, s_axil_bresp, irq_enable, irq} <= '0;
  end

  // ---- The message. Four words make a beat, and LENGTH says which of its bytes count.

  logic [31:0] remaining;
  logic [1:0] word_in, word_out;

  always_ff @(posedge clk) begin
    for (int w = 0; w < 4; w++) if (write && address == IV_0 + 6'(4 * w)) iv[w] <= data;
    if (puts_length) remaining <= data;

    // `remaining` is steady for some cycles before each beat.
    in_last <= remaining[31:5] == '0 && remaining[4:0] <= 5'd16;
    in_keep <= remaining[31:4] != '0 ? '1 : ~(16'hffff << remaining[3:0]);

    // An empty message is one empty beat, which needs no data.
    if (commands) {in_message, in_valid} <= {1'b1, !in_keep[0]};
    if (puts_data) begin
      in_block <= {data, in_block[3:1]};
      {in_valid, word_in} <= {1'b0, word_in} + 3'd1;
    end
    if (in_valid && in_ready) begin
      {in_valid, in_message} <= {1'b0, !in_last};
      remaining <= in_last ? '0 : remaining - 32'd16;
    end

    if (erases) {iv, in_block, remaining, in_message, in_valid, word_in} <= '0;
  end

  // ---- Reads

  logic reads, readable, gets_data;
  logic [31:0] value;

  assign s_axil_arready = !s_axil_rvalid;
  assign reads = s_axil_arvalid && s_axil_arready;
  assign gets_data = reads && s_axil_araddr == DATA_OUT && has_output;

  always_comb begin
    readable = 1'b1;
    case (s_axil_araddr)
      FEATURES: value = 32'({KEY_EXPANSION != 0, INVERSE != 0, 4'(LANES)});
      STATUS: value = 32'(status);
      IRQ_ENABLE: value = 32'(irq_enable);
      DATA_OUT: {readable, value} = has_output ? {1'b1, out_block[word_out]} : '0;
      default: {readable, value} = '0;
    endcase
  end

  always_ff @(posedge clk) begin
    if (s_axil_rready) {s_axil_rvalid, s_axil_rdata} <= '0;
    if (reads) {s_axil_rvalid, s_axil_rdata} <= {1'b1, value};
    if (reads) s_axil_rresp <= readable ? OKAY : SLVERR;
    if (rst) {s_axil_rvalid, s_axil_rdata, s_axil_rresp} <= '0;

    // A beat goes after its fourth word, before the next read can come. An empty one goes at once.
    if (gets_data) word_out <= word_out + 2'd1;
    out_ready <= (gets_data && word_out == 2'd3) || (out_valid && !out_bytes && !out_ready);

    if (commands) {error, refused} <= '0;
    if (out_refused) refused <= 1'b1;
    if ((writing && !allowed) || (reads && !readable)) error <= 1'b1;

    if (erases) {word_out, out_ready, error, refused} <= '0;
  end

  taes_core #(.LANES(LANES), .INVERSE(INVERSE), .KEY_EXPANSION(KEY_EXPANSION)) core (
      .clk, .key_loaded, .cmd_ready,
      .rst          (erases),
      .s_key_tvalid (puts_key),
      .s_key_tready (key_ready),
      .s_key_tdata  (data),
      .s_key_tlast  (address == KEY_LAST),
      .cmd_valid    (commands),
      .cmd_op       (data[1+INVERSE:0]),
      .cmd_iv       (iv),
      .s_axis_tvalid(in_valid),
      .s_axis_tready(in_ready),
      .s_axis_tdata (in_block),
      .s_axis_tkeep (in_keep),
      .s_axis_tlast (in_last),
      .m_axis_tvalid(out_valid),
      .m_axis_tready(out_ready),
      .m_axis_tdata (out_block),
      .m_axis_tkeep ({unused_out_keep, out_bytes}),
      .m_axis_tlast (unused_out_last),
      .m_axis_tuser (out_refused)
  );

endmodule
