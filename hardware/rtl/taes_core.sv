// AES-ECB, CTR and T-AES on AXI4-Stream. Every bus is little-endian: byte 0 of a block is bits [7:0].
//
// Keys. Between messages, s_key takes a schedule of 44, 52 or 60 words, or with KEY_EXPANSION a key
// of 4, 6 or 8. Any other number of words leaves the core with none. If a key word and a command are
// both valid, the key word goes first. Loading a schedule or clearing takes 64 cycles. Each overwrites
// the old keys and data, as a reset does, so keep the clock running until cmd_ready rises again.
// A clear waits for the current message; rst does not.
//
// Commands. cmd_op is 0 for ECB, 1 for CTR, 2 for T-AES, or 3 to clear the keys, after which no
// message follows. Add 4 to decrypt. cmd_iv is incremented as a big-endian number.
//
// Messages. A message is whole beats, except that the last keeps 0 to 16 bytes, from byte 0 up. Each
// input beat gives an output beat, which may be stalled for any time. In T-AES a partial next beat
// would steal from a result, so each result waits until that beat has come. Within a cycle,
// s_axis_tready depends on s_axis_tvalid and s_axis_tkeep, and cmd_ready on s_key_tvalid.
//
// Refusals. The core refuses a message if it has no schedule, if ECB ends in a partial block, if T-AES
// has 1 to 15 bytes in all, or if s_axis_tkeep has a gap or is partial before the last beat. It still
// sends the results of the beats before the fault, discards the rest up to s_axis_tlast, and ends the
// output with an empty beat that has m_axis_tuser set.
//
//  s_key ──► key loader ───────── programming port ──────────────────┐
//               │ round key 0                                        │
//               ▼                ┌─ ring ────────────────────────────┼───────────────────────────┐
//  s_axis ─┬─► XOR ─► staged ────┼─► mux ─► ShiftRows ─► ┌─ unit ────┼─────────────────────────┐ │
//          │    ▲                │    ▲      picker      │           ▼                         │ │
//          │    │ CTR            │    │                  │      key buffer ─►  + tweak ──┐     │ │
//  cmd ────┼─► counter ─ T-AES ──┼────┼────────────────► │                               ▼     │ │
//          │                     │    │                  │ T0 T1 T2 T3 ─► XOR tree or ─► XOR   │ │
//          │                     │    │                  │ for each lane  S-box bytes    │     │ │
//          │                     │    │                  │ stages 1, 2       stage 3     │     │ │
//          │                     │    │                  └───────────────────────────────┼─────┘ │
//          │                     │    └────────────────── next round ────────────────────┤       │
//          │                     └───────────────────────────────────────────────────────┼───────┘
//          │                                                                             ▼
//          │                                                                       results queue
//          │                                                                             ▼
//          └─► notes queue (tkeep, tlast, CTR's plaintext) ───────────────────────────► XOR ─► m_axis
//
// A round needs the one before it, so one block alone would leave the pipeline two-thirds empty.
// The ring therefore holds three blocks, or two with one lane.
//
// A beat that is accepted goes two ways: its block through the ring into `results`, and a note of
// what to do with the result into `notes`. The ring cannot stall, so a beat is accepted only when
// there is room for its note, and then there is room for its result too.
// Round key 0 is added on the way in, and costs no pass.
//
// To decrypt T-AES, a block does not start until the next beat has come, which might steal from it.
// The next command is taken once the last result has reached the output register.
// With KEY_EXPANSION, loading a schedule takes 65 cycles, and a key of 128, 192 or 256 bits takes
// 115, 105 or 130.
module taes_core #(
    parameter int LANES = 4,         // 1, 2 or 4
    parameter int INVERSE = 0,       // 1: decrypts too, when bit 2 of cmd_op is set
    parameter int KEY_EXPANSION = 0  // 1: takes a key as well as a schedule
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
    input  logic               cmd_valid,
    output logic               cmd_ready,
    input  logic [1+INVERSE:0] cmd_op,
    input  logic [      127:0] cmd_iv,     // the first counter block or tweak

    input  logic         s_axis_tvalid,
    output logic         s_axis_tready,
    input  logic [127:0] s_axis_tdata,
    input  logic [ 15:0] s_axis_tkeep,
    input  logic         s_axis_tlast,

    output logic         m_axis_tvalid,
    input  logic         m_axis_tready,
    output logic [127:0] m_axis_tdata,   // zero without tvalid, and in bytes that are not kept
    output logic [ 15:0] m_axis_tkeep,
    output logic         m_axis_tlast,
    output logic         m_axis_tuser    // with tlast: the message was refused
);

  // An output beat is `data`, XOR the next result. Only a message's last note may lack a result.
  typedef struct packed {
    logic refused, last;
    logic [15:0] keep;
    logic [127:0] data;
  } note_t;

  note_t new_note, note;
  logic notes_full, any_note, several_notes, one_note, any_result;
  logic [7:0] unused_counts;
  logic [127:0] result;

  assign one_note = any_note && !several_notes;

  // ---- Keys and commands

  logic in_message, first_beat, failed, is_ctr, is_taes, decrypts, inverse;
  logic idle, commanded, key_busy, rk_we;
  logic word_valid, word_ready, word_last;
  logic [1:0] op;
  logic [3:0] rounds;
  logic [5:0] rk_addr;
  logic [31:0] word, rk_data;
  logic [127:0] whitening;

  assign cmd_ready = idle && !key_busy && !s_key_tvalid && !word_valid;
  assign commanded = cmd_valid && cmd_ready;
  assign op = cmd_op[1:0];
  assign inverse = INVERSE != 0 && decrypts;

  if (KEY_EXPANSION != 0) begin : g_expansion
    taes_key_expander expander (
        .clk, .rst,
        .s_tvalid(s_key_tvalid),
        .s_tready(s_key_tready),
        .s_tdata (s_key_tdata),
        .s_tlast (s_key_tlast),
        .m_tvalid(word_valid),
        .m_tready(word_ready),
        .m_tdata (word),
        .m_tlast (word_last)
    );
  end else begin : g_no_expansion
    assign {word_valid, word, word_last} = {s_key_tvalid, s_key_tdata, s_key_tlast};
    assign s_key_tready = word_ready;
  end

  taes_key_loader #(.INVERSE(INVERSE)) loader (
      .clk, .rk_we, .rk_addr, .rk_data, .rounds, .whitening, .inverse,
      .clear (rst || (commanded && op == taes_pkg::OP_CLEAR)),
      .enable(idle),
      .tvalid(word_valid),
      .tready(word_ready),
      .tdata (word),
      .tlast (word_last),
      .busy  (key_busy),
      .loaded(key_loaded)
  );

  // ---- Input

  logic whole, partial, malformed, refuse, steal, accepted, encrypts;
  logic takes_partial, stolen, lacks_result;
  logic staged_valid, ring_ready, counter_used, tweak_used;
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

  assign s_axis_tready = in_message && !staged_valid && !notes_full
      && (takes_partial || !(s_axis_tvalid && partial));
  assign accepted = s_axis_tvalid && s_axis_tready;
  assign encrypts = accepted && !refuse && s_axis_tkeep[0];

  assign new_note.refused = refuse;
  assign new_note.last = s_axis_tlast;
  assign new_note.keep = refuse ? '0 : s_axis_tkeep;
  assign new_note.data = is_ctr ? s_axis_tdata : is_taes && !whole ? result : '0;

  // Decryption steals in the same way, but its last two blocks exchange tweaks. So a block stays
  // staged until the next beat is on offer. If that one steals, the earlier blocks finish, and then
  // the counter skips a tweak and turns round to come back to it.
  logic looks_ahead, will_steal, skips, counts_down, launches;

  assign will_steal = partial && !malformed;
  assign launches = staged_valid && !(inverse && looks_ahead);

  always_ff @(posedge clk) begin
    skips <= 1'b0;
    if (!staged_valid) looks_ahead <= is_taes && !s_axis_tlast;
    else if (looks_ahead && s_axis_tvalid && (!will_steal || one_note))
      {looks_ahead, skips} <= {1'b0, will_steal};
    counts_down <= !idle && (counts_down || skips);
  end

  taes_counter count (
      .clk,
      .load (idle),
      .first(cmd_iv),
      .step (counter_used || tweak_used || (inverse && skips)),
      .down (inverse && counts_down),
      .value(counter)
  );

  always_ff @(posedge clk) begin
    if (!staged_valid) staged <= (is_ctr ? counter : filled) ^ whitening;
    staged_valid <= staged_valid ? !(launches && ring_ready) : encrypts;

    // This is a cycle out of date, which is safe: no beat is taken in the cycle after a block.
    takes_partial <= !is_taes || first_beat || failed || (one_note && any_result);
    counter_used <= is_ctr && accepted;
    stolen <= encrypts && steal;
    if (accepted) lacks_result <= s_axis_tlast && (refuse || !s_axis_tkeep[0] || steal);

    if (idle) begin
      is_ctr <= commanded && op == taes_pkg::OP_CTR;
      is_taes <= commanded && op == taes_pkg::OP_TAES;
      decrypts <= commanded && cmd_op[1+INVERSE] && op != taes_pkg::OP_CTR;
      {first_beat, failed} <= {1'b1, !key_loaded};
    end
    if (!in_message && !any_note) idle <= 1'b1;
    if (commanded && op != taes_pkg::OP_CLEAR) {idle, in_message} <= 2'b01;
    if (accepted) {in_message, first_beat, failed} <= {!s_axis_tlast, 1'b0, refuse};

    if (rst) {idle, in_message, staged_valid, stolen} <= 4'b1000;
  end

  // ---- The ring and its queues

  logic encrypted_valid, sends, has_result;
  logic [127:0] encrypted;

  taes_ring #(.LANES(LANES), .INVERSE(INVERSE)) ring (
      .clk, .rst, .rk_we, .rk_addr, .rk_data, .rounds, .tweak_used, .inverse,
      .valid_in (launches),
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
      .scrub  (key_busy),
      .push   (encrypted_valid),
      .tail   (encrypted),
      .pop    ((sends && has_result) || stolen),
      .head   (result),
      .count  (unused_counts[3:0]),
      .any    (any_result),
      .several(unused_counts[4])
  );

  taes_fifo #(.WIDTH($bits(note_t))) notes (
      .clk, .rst,
      .scrub  (key_busy),
      .push   (accepted && (s_axis_tlast || (!failed && s_axis_tkeep == '1))),
      .tail   (new_note),
      .pop    (sends),
      .head   (note),
      .count  ({notes_full, unused_counts[7:5]}),
      .any    (any_note),
      .several(several_notes)
  );

  // ---- Output: zero wherever there is no byte to send, so no state or spare keystream shows

  logic output_free, held_back;
  logic [127:0] beat, kept;

  assign output_free = !m_axis_tvalid || m_axis_tready;
  assign held_back = stolen || (is_taes && in_message && !several_notes);
  assign has_result = several_notes || !lacks_result;
  assign sends = output_free && any_note && !held_back && (any_result || !has_result);
  assign beat = note.data ^ (has_result ? result : '0);
  for (genvar i = 0; i < 16; i++) begin : g_keep
    assign kept[8*i+:8] = note.keep[i] ? beat[8*i+:8] : '0;
  end

  // `sends` comes late in the cycle, so it reaches these registers only as their common reset.
  always_ff @(posedge clk) begin
    if (rst || (output_free && !sends)) begin
      {m_axis_tvalid, m_axis_tuser, m_axis_tlast, m_axis_tkeep, m_axis_tdata} <= '0;
    end else if (output_free) begin
      {m_axis_tvalid, m_axis_tuser, m_axis_tlast} <= {1'b1, note.refused, note.last};
      {m_axis_tkeep, m_axis_tdata} <= {note.keep, kept};
    end
  end

endmodule
