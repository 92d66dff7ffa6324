// One lane of the round unit as RISC-V instructions, on PicoRV32's co-processor port.
//
// A column takes a byte from each of four registers, and an instruction has two operands. So PICK
// first merges two neighbouring columns, and one such merge serves two columns of the next state.
// All are R-type, with the opcode custom-1:
//
//   funct3 0  PICK   rd = bytes 0 and 2 of rs1, bytes 1 and 3 of rs2
//   funct3 1  KEY    word rs1 of the key buffer = rs2
//   funct3 2  ROUND  rd = the unit's answer for the low half of rs1, the high half of rs2
//   funct3 3  LAST        and key word funct7; LAST is for the last round
//
// Any code that may run these can work out the round keys.
module taes_pcpi (
    input logic clk,
    input logic rst,

    input  logic        pcpi_valid,
    input  logic [31:0] pcpi_insn,
    input  logic [31:0] pcpi_rs1,
    input  logic [31:0] pcpi_rs2,
    output logic        pcpi_wr,
    output logic [31:0] pcpi_rd,
    output logic        pcpi_wait,
    output logic        pcpi_ready
);

  localparam logic [6:0] CUSTOM_1 = 7'b0101011;
  localparam logic [2:0] PICK = 3'd0, KEY = 3'd1, ROUND = 3'd2, LAST = 3'd3;

  logic [6:0] funct7, opcode;
  logic [2:0] funct3;
  logic [14:0] unused_registers;
  logic [7:0] unused_byte;
  logic ours, picks, keys, rounds, started, done;
  logic [31:0] mixout;

  assign {funct7, unused_registers[14:5], funct3, unused_registers[4:0], opcode} = pcpi_insn;
  assign unused_byte = pcpi_rs1[31:24];
  assign ours = pcpi_valid && opcode == CUSTOM_1;
  assign picks = ours && funct3 == PICK && funct7 == '0;
  assign keys = ours && funct3 == KEY && funct7 == '0;
  assign rounds = ours && (funct3 == ROUND || funct3 == LAST) && funct7 < 7'd60;

  taes_round_unit #(.LANES(1)) unit (
      .clk, .rst, .mixout,
      .rk_we     (keys),
      .rk_addr   (pcpi_rs1[5:0]),
      .rk_data   (pcpi_rs2),
      .valid_in  (rounds && !started),
      .tidx      ({pcpi_rs2[31:16], pcpi_rs1[15:0]}),
      .rk_sel    (funct7[5:0]),
      .last_round(funct3 == LAST),
      .rk_addend (32'd0),
      .valid_out (done)
  );

  always_ff @(posedge clk) started <= rounds && !done && !rst;

  assign pcpi_wait = rounds;
  assign pcpi_ready = picks || keys || done;
  assign pcpi_wr = picks || done;
  assign pcpi_rd = picks ? {pcpi_rs2[31:24], pcpi_rs1[23:16], pcpi_rs2[15:8], pcpi_rs1[7:0]}
      : mixout;

endmodule
