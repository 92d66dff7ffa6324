// Constants of the accelerator, and the arithmetic that generates its tables at elaboration.
//
// Every bus is little-endian, as in AXI4-Stream: byte 0 of a block, or row 0 of a column, is
// bits [7:0].
package taes_pkg;

  // The core's commands.
  typedef enum logic [1:0] {
    OP_ECB   = 2'd0,
    OP_CTR   = 2'd1,
    OP_TAES  = 2'd2,
    OP_CLEAR = 2'd3
  } op_e;

  // Cycles from valid_in to valid_out of taes_round128. The unit takes three. With fewer than
  // four lanes, the columns pass in turn between an input register and an output register.
  function automatic int round_latency(input int lanes);
    return lanes == 4 ? 3 : 4 / lanes + 4;
  endfunction

  // Multiplication by x in AES's field, GF(2)[x] / (x^8 + x^4 + x^3 + x + 1).
  function automatic logic [7:0] xtime(input logic [7:0] a);
    return (a << 1) ^ (a[7] ? 8'h1b : 8'h00);
  endfunction

  // The affine map of FIPS 197, section 5.1.1.
  function automatic logic [7:0] affine(input logic [7:0] a);
    return a ^ {a[6:0], a[7]} ^ {a[5:0], a[7:6]} ^ {a[4:0], a[7:5]} ^ {a[3:0], a[7:4]} ^ 8'h63;
  endfunction

  // The whole S-box, entry i in byte i. The powers of 3 are all the field's non-zero elements,
  // and the inverse of 3^i is 3^(255 - i).
  function automatic logic [256*8-1:0] make_sbox();
    logic [256*8-1:0] powers, entries;
    logic [7:0] power;
    power = 8'd1;
    for (int i = 0; i < 256; i++) begin
      powers[8*i+:8] = power;
      power = power ^ xtime(power);
    end
    entries[7:0] = affine(8'd0);
    for (int i = 0; i < 255; i++) entries[8*powers[8*i+:8]+:8] = affine(powers[8*(255-i)+:8]);
    return entries;
  endfunction

  localparam logic [256*8-1:0] SBOX = make_sbox();

  function automatic logic [256*8-1:0] make_inverse_sbox();
    logic [256*8-1:0] entries;
    for (int i = 0; i < 256; i++) entries[8*SBOX[8*i+:8]+:8] = 8'(i);
    return entries;
  endfunction

  localparam logic [256*8-1:0] INVERSE_SBOX = make_inverse_sbox();

  // What MixColumns makes of a column that holds the byte `s` in `row` and zero elsewhere.
  function automatic logic [31:0] mix_byte(input int row, input logic [7:0] s);
    logic [31:0] column;
    column = {xtime(s) ^ s, s, s, xtime(s)};
    return (column << 8 * row) | (column >> 32 - 8 * row);
  endfunction

  // xtime of four bytes at once.
  function automatic logic [31:0] xtime4(input logic [31:0] a);
    logic [31:0] top;
    top = a >> 7 & 32'h01010101;
    return (a << 1 & 32'hfefefefe) ^ top ^ top << 1 ^ top << 3 ^ top << 4;
  endfunction

  // InvMixColumns of a column: (14, 11, 13, 9) is (5, 0, 4, 0), then MixColumns' (2, 3, 1, 1).
  function automatic logic [31:0] unmix(input logic [31:0] column);
    logic [31:0] a, pairs;
    a = column ^ xtime4(xtime4(column ^ {column[15:0], column[31:16]}));
    pairs = a ^ {a[7:0], a[31:8]};
    return xtime4(pairs) ^ {a[7:0], a[31:8]} ^ {pairs[15:0], pairs[31:16]};
  endfunction

endpackage
