// Stands in the key stream, and continues a key of 4, 6 or 8 words into its schedule, as in
// FIPS 197, section 5.2. Any other number of words passes through as it is.
//
// A word goes out one cycle after it came in, and cannot wait. The loader never asks it to: once
// ready, it stays so until the last word.
module taes_key_expander (
    input logic clk,
    input logic rst,

    input  logic        s_tvalid,
    output logic        s_tready,
    input  logic [31:0] s_tdata,
    input  logic        s_tlast,

    output logic        m_tvalid,
    input  logic        m_tready,
    output logic [31:0] m_tdata,
    output logic        m_tlast
);

  // SubWord sends its four bytes through one table, and has them all after this many cycles.
  localparam logic [2:0] SUBSTITUTED = 3'd5;

  logic expanding, ends_key, has_word, starts_over, rotates, substitutes;
  logic [5:0] index;            // of the next word; it stops at 63
  logic [2:0] position, top;    // index mod Nk, and Nk - 1
  logic [2:0] waited;
  logic [7:0] round_constant, sbox;
  logic [23:0] unused_multiples;
  logic [31:0] sub_word, change, older;
  logic [7:0][31:0] recent;     // element k is word index - 1 - k

  taes_table lookup (
      .clk,
      .index(recent[0][8*waited[1:0]+:8]),
      .entry({unused_multiples[23:8], sbox, unused_multiples[7:0]})
  );

  assign ends_key = s_tlast && (index == 6'd3 || index == 6'd5 || index == 6'd7);
  assign starts_over = !expanding || position == top;
  assign older = top == 3'd3 ? recent[3] : top == 3'd5 ? recent[5] : recent[7];
  assign change = rotates ? {sub_word[7:0], sub_word[31:8]} ^ 32'(round_constant)
      : substitutes ? sub_word : recent[0];

  assign s_tready = m_tready && !expanding && !m_tlast;
  assign has_word = expanding ? !substitutes || waited == SUBSTITUTED : s_tvalid && s_tready;
  assign m_tdata = recent[0];

  always_ff @(posedge clk) begin
    if (waited != SUBSTITUTED) {waited, sub_word} <= {waited + 3'd1, sbox, sub_word[31:8]};

    m_tvalid <= has_word;
    if (has_word) begin
      recent <= {recent[6:0], expanding ? older ^ change : s_tdata};
      // The last round is number Nk + 6.
      m_tlast <= expanding ? index == {4'(top) + 4'd7, 2'd3} : s_tlast && !ends_key;
      waited <= '0;
      if (index != '1) index <= index + 6'd1;
      position <= starts_over ? '0 : position + 3'd1;
      rotates <= starts_over;
      substitutes <= starts_over || (position == 3'd3 && top == 3'd7);
      if (!expanding) {expanding, top, round_constant} <= {ends_key, index[2:0], 8'd1};
      else if (rotates) round_constant <= taes_pkg::xtime(round_constant);
    end

    if (rst || m_tlast) {m_tvalid, m_tlast, expanding, index, waited, recent, sub_word} <= '0;
  end

endmodule
