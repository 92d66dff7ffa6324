// AES-ECB encryption, CTR and T-AES encryption on AXI4-Stream. docs/hardware.md has the protocol.
//
// A beat that is accepted goes two ways: its block through the ring into `results`, and a note of
// what to do with the result into `notes`. The ring cannot stall, so a beat is accepted only when
// there is room for its note, and then there is room for its result too.
module taes_core #(
    parameter int LANES = 4  // 1, 2 or 4
) (
    input logic clk,
    input logic rst,  // synchronous; drops the message and clears the keys

    // The key schedule, between messages.
    input  logic        s_key_tvalid,
    output logic        s_key_tready,
    input  logic [31:0] s_key_tdata,
    input  logic        s_key_tlast,
    output logic        key_loaded,

    // One command before each message.
    input  logic         cmd_valid,
    output logic         cmd_ready,
    input  logic [  1:0] cmd_op,
    input  logic [127:0] cmd_iv,     // the first counter block or tweak

    input  logic         s_axis_tvalid,
    output logic         s_axis_tready,
    input  logic [127:0] s_axis_tdata,
    input  logic [ 15:0] s_axis_tkeep,
    input  logic         s_axis_tlast,

    output logic         m_axis_tvalid,
    input  logic         m_axis_tready,
    output logic [127:0] m_axis_tdata,
    output logic [ 15:0] m_axis_tkeep,
    output logic         m_axis_tlast,
    output logic         m_axis_tuser    // with tlast: the message was refused
);

  // An output beat is `data`, XOR the next result if it has one.
  typedef struct packed {
    logic has_result, refused, last;
    logic [15:0] keep;
    logic [127:0] data;
  } note_t;

  note_t new_note, note;
  logic [3:0] note_count, result_count;
  logic [127:0] result;

  // ---- Keys and commands

  logic in_message, first_beat, failed, is_ctr, is_taes;
  logic idle, commanded, key_busy, rk_we;
  logic [3:0] rounds;
  logic [5:0] rk_addr;
  logic [31:0] rk_data;
  logic [127:0] whitening;

  assign cmd_ready = idle && !key_busy && !s_key_tvalid;
  assign commanded = cmd_valid && cmd_ready;

  taes_key_loader loader (
      .clk, .rk_we, .rk_addr, .rk_data, .rounds, .whitening,
      .clear (rst || (commanded && cmd_op == taes_pkg::OP_CLEAR)),
      .enable(idle),
      .tvalid(s_key_tvalid),
      .tready(s_key_tready),
      .tdata (s_key_tdata),
      .tlast (s_key_tlast),
      .busy  (key_busy),
      .loaded(key_loaded)
  );

  // ---- Input

  logic whole, partial, malformed, refuse, steal, accepted, encrypts;
  logic staged_valid, ring_ready, tweak_used;
  logic [127:0] staged, counter, filled;

  assign whole = s_axis_tkeep[15];
  assign partial = s_axis_tkeep[0] && !whole;
  assign malformed = (s_axis_tkeep[15:1] & ~s_axis_tkeep[14:0]) != '0 || !(whole || s_axis_tlast);
  assign refuse = failed || malformed || (partial && !is_ctr && (!is_taes || first_beat));

  // Ciphertext stealing. T-AES holds each result back until the next beat comes. A partial beat
  // takes that result, C, out of the queue and fills itself up with the end of it. The filled
  // block's result then meets C's note, and the start of C goes out last, in the new note.
  assign steal = is_taes && partial && !first_beat;
  for (genvar i = 0; i < 16; i++) begin : g_fill
    assign filled[8*i+:8] = s_axis_tkeep[i] ? s_axis_tdata[8*i+:8] : result[8*i+:8];
  end

  assign s_axis_tready = in_message && !staged_valid && !note_count[3]
      && (!(s_axis_tvalid && steal) || failed || (note_count == 4'd1 && result_count == 4'd1));
  assign accepted = s_axis_tvalid && s_axis_tready;
  assign encrypts = accepted && !refuse && s_axis_tkeep[0];

  assign new_note.has_result = !refuse && s_axis_tkeep[0] && !steal;
  assign new_note.refused = refuse;
  assign new_note.last = s_axis_tlast;
  assign new_note.keep = refuse ? '0 : s_axis_tkeep;
  assign new_note.data = is_ctr ? s_axis_tdata : is_taes && !whole ? result : '0;

  taes_counter count (
      .clk,
      .load (idle),
      .first(cmd_iv),
      .step (is_ctr ? staged_valid && ring_ready : tweak_used),
      .value(counter)
  );

  always_ff @(posedge clk) begin
    if (!staged_valid) staged <= (is_ctr ? counter : filled) ^ whitening;
    staged_valid <= staged_valid ? !ring_ready : encrypts;

    if (idle) begin
      is_ctr <= commanded && cmd_op == taes_pkg::OP_CTR;
      is_taes <= commanded && cmd_op == taes_pkg::OP_TAES;
      {first_beat, failed} <= {1'b1, !key_loaded};
    end
    if (!in_message && note_count == '0) idle <= 1'b1;
    if (commanded && cmd_op != taes_pkg::OP_CLEAR) {idle, in_message} <= 2'b01;
    if (accepted) {in_message, first_beat, failed} <= {!s_axis_tlast, 1'b0, refuse};

    if (rst) {idle, in_message, staged_valid} <= 3'b100;
  end

  // ---- The ring and its queues

  logic encrypted_valid, sends;
  logic [127:0] encrypted;

  taes_ring #(.LANES(LANES)) ring (
      .clk, .rst, .rk_we, .rk_addr, .rk_data, .rounds, .tweak_used,
      .valid_in (staged_valid),
      .ready_in (ring_ready),
      .block_in (staged),
      .tweaked  (is_taes),
      .tweak    (counter),
      .valid_out(encrypted_valid),
      .block_out(encrypted)
  );

  // Both queues are fed zeros while the core is idle, so a change of key scrubs the old data away.
  taes_fifo #(.WIDTH(128)) results (
      .clk, .rst,
      .scrub(key_busy),
      .push (encrypted_valid),
      .tail (encrypted),
      .pop  ((sends && note.has_result) || (encrypts && steal)),
      .head (result),
      .count(result_count)
  );

  taes_fifo #(.WIDTH($bits(note_t))) notes (
      .clk, .rst,
      .scrub(key_busy),
      .push (accepted && (!refuse || s_axis_tlast)),
      .tail (new_note),
      .pop  (sends),
      .head (note),
      .count(note_count)
  );

  // ---- Output: zero wherever there is no byte to send, so no state or spare keystream shows

  logic output_free, held_back;
  logic [ 15:0] keep;
  logic [127:0] beat, kept;

  assign output_free = !m_axis_tvalid || m_axis_tready;
  assign held_back = is_taes && in_message && note_count == 4'd1;
  assign sends = output_free && note_count != '0 && !held_back
      && (result_count != '0 || !note.has_result);
  assign beat = note.data ^ (note.has_result ? result : '0);
  assign keep = sends ? note.keep : '0;
  for (genvar i = 0; i < 16; i++) begin : g_keep
    assign kept[8*i+:8] = keep[i] ? beat[8*i+:8] : '0;
  end

  always_ff @(posedge clk) begin
    if (output_free) begin
      {m_axis_tvalid, m_axis_tkeep, m_axis_tdata} <= {sends, keep, kept};
      {m_axis_tuser, m_axis_tlast} <= sends ? {note.refused, note.last} : '0;
    end
    if (rst) {m_axis_tvalid, m_axis_tuser, m_axis_tlast, m_axis_tkeep, m_axis_tdata} <= '0;
  end

endmodule
