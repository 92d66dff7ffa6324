// The core behind five pins, for place and route only: its ports outnumber the package's balls.
//
// Every input comes from a flip-flop and every output goes to one, so the timing covers the
// paths through the ports, and synthesis can remove nothing.
//
// With four lanes, the longest path is the tweak's adder, at 7.3 ns. The tables are close behind:
// a block RAM answers in 5.8 ns, and the longest wire to its register takes 1.3 or more. The RAM's
// own output register would be faster, but Yosys does not infer it. In the full core, the longest
// path is from the key expander's table, at 8.4 ns.
module taes_pins #(
    parameter int LANES = 4,
    parameter int INVERSE = 0,
    parameter int KEY_EXPANSION = 0
) (
    input  logic clk,
    input  logic reset,
    input  logic capture,
    input  logic serial_in,
    output logic serial_out
);

  logic s_key_tvalid, s_key_tready, s_key_tlast, key_loaded, cmd_valid, cmd_ready;
  logic s_axis_tvalid, s_axis_tready, s_axis_tlast;
  logic m_axis_tvalid, m_axis_tready, m_axis_tlast, m_axis_tuser;
  logic [1+INVERSE:0] cmd_op;
  logic [15:0] s_axis_tkeep, m_axis_tkeep;
  logic [31:0] s_key_tdata;
  logic [127:0] cmd_iv, s_axis_tdata, m_axis_tdata;

  logic rst, capturing;
  logic [311+INVERSE:0] inputs;
  logic [150:0] outputs;

  assign {s_axis_tdata, cmd_iv, s_key_tdata, s_key_tvalid, s_key_tlast, cmd_valid, cmd_op,
          s_axis_tvalid, s_axis_tkeep, s_axis_tlast, m_axis_tready} = inputs;
  assign serial_out = outputs[0];

  taes_core #(.LANES(LANES), .INVERSE(INVERSE), .KEY_EXPANSION(KEY_EXPANSION)) core (.*);

  always_ff @(posedge clk) begin
    {rst, capturing} <= {reset, capture};
    inputs <= {inputs[310+INVERSE:0], serial_in};
    outputs <= !capturing ? outputs >> 1 : {
      s_key_tready, key_loaded, cmd_ready, s_axis_tready,
      m_axis_tvalid, m_axis_tlast, m_axis_tuser, m_axis_tkeep, m_axis_tdata
    };
  end

endmodule
