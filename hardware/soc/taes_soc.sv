// A system for simulation: PicoRV32, memory without wait states, the round unit on the
// co-processor port, and the whole core on AXI4-Lite. The CPU has every advantage that matters to
// AES in software: a barrel shifter, and its look-ahead memory interface.
//
//   0x0000_0000  256 KiB of memory, loaded from the file that +firmware= names
//   0x1000_0000  taes_axil, on interrupt 3
//   0x2000_0000  write a character to print it
//   0x3000_0000  write the exit status to stop
module taes_soc (
    input  logic       clk,
    input  logic       rst,
    output logic       trap,
    output logic       stopped,
    output logic [7:0] exit_status
);

  logic mem_valid, mem_instr, mem_ready, mem_la_read, mem_la_write;
  logic [31:0] mem_addr, mem_wdata, mem_rdata, mem_la_addr, mem_la_wdata;
  logic [3:0] mem_wstrb, mem_la_wstrb;
  logic pcpi_valid, pcpi_wr, pcpi_wait, pcpi_ready, irq;
  logic [31:0] pcpi_insn, pcpi_rs1, pcpi_rs2, pcpi_rd;

  picorv32 #(.BARREL_SHIFTER(1), .ENABLE_PCPI(1), .ENABLE_IRQ(1), .LATCHED_IRQ(0)) cpu (
      .resetn(!rst),
      .irq({28'd0, irq, 3'd0}),
      .eoi(), .trace_valid(), .trace_data(),
      .*
  );

  taes_pcpi instructions (.*);

  // ---- Memory and the console

  logic [31:0] memory[65536];
  logic [31:0] memory_rdata, bus_rdata;
  logic on_bus, bus_ready;
  string firmware;

  initial begin
    if (!$value$plusargs("firmware=%s", firmware)) $fatal(1, "name a file with +firmware=");
    $readmemh(firmware, memory);
  end

  assign on_bus = mem_addr[31:28] == 4'd1;
  assign mem_ready = !on_bus || bus_ready || !mem_valid;
  assign mem_rdata = on_bus ? bus_rdata : memory_rdata;

  always_ff @(posedge clk) begin
    if (mem_la_read) memory_rdata <= memory[mem_la_addr[17:2]];
    if (mem_la_write) begin
      case (mem_la_addr[31:28])
        4'd0: begin
          for (int i = 0; i < 4; i++)
            if (mem_la_wstrb[i]) memory[mem_la_addr[17:2]][8*i+:8] <= mem_la_wdata[8*i+:8];
        end
        4'd2: $write("%c", mem_la_wdata[7:0]);
        4'd3: {stopped, exit_status} <= {1'b1, mem_la_wdata[7:0]};
        default: ;
      endcase
    end
    if (rst) stopped <= 1'b0;
  end

  // ---- The bus, through PicoRV32's own adapter, which ignores error responses

  logic awvalid, awready, wvalid, wready, bvalid, bready, arvalid, arready, rvalid, rready;
  logic [31:0] awaddr, araddr, wdata, rdata;
  logic [3:0] wstrb;

  picorv32_axi_adapter adapter (
      .clk, .mem_instr, .mem_addr, .mem_wdata, .mem_wstrb,
      .resetn(!rst), .mem_valid(mem_valid && on_bus), .mem_ready(bus_ready), .mem_rdata(bus_rdata),
      .mem_axi_awvalid(awvalid), .mem_axi_awready(awready), .mem_axi_awaddr(awaddr),
      .mem_axi_wvalid(wvalid), .mem_axi_wready(wready), .mem_axi_wdata(wdata),
      .mem_axi_wstrb(wstrb),
      .mem_axi_bvalid(bvalid), .mem_axi_bready(bready),
      .mem_axi_arvalid(arvalid), .mem_axi_arready(arready), .mem_axi_araddr(araddr),
      .mem_axi_rvalid(rvalid), .mem_axi_rready(rready), .mem_axi_rdata(rdata),
      .mem_axi_awprot(), .mem_axi_arprot()
  );

  taes_axil #(.LANES(4), .INVERSE(1), .KEY_EXPANSION(1)) accelerator (
      .clk, .rst, .irq,
      .s_axil_awvalid(awvalid), .s_axil_awready(awready), .s_axil_awaddr(awaddr[5:0]),
      .s_axil_wvalid(wvalid), .s_axil_wready(wready), .s_axil_wdata(wdata), .s_axil_wstrb(wstrb),
      .s_axil_bvalid(bvalid), .s_axil_bready(bready),
      .s_axil_arvalid(arvalid), .s_axil_arready(arready), .s_axil_araddr(araddr[5:0]),
      .s_axil_rvalid(rvalid), .s_axil_rready(rready), .s_axil_rdata(rdata),
      .s_axil_bresp(), .s_axil_rresp()
  );

endmodule
