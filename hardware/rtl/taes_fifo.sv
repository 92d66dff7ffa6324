// A queue of eight entries whose head is always visible. The caller minds `count`.
module taes_fifo #(
    parameter int WIDTH = 128
) (
    input logic clk,
    input logic rst,
    input logic scrub,  // while empty: overwrite one stale entry with `tail` each cycle

    input logic             push,
    input logic [WIDTH-1:0] tail,

    input  logic             pop,
    output logic [WIDTH-1:0] head,
    output logic [      3:0] count,
    output logic             any,     // count > 0 and count > 1, straight from registers
    output logic             several
);

  (* ram_style = "distributed" *) logic [WIDTH-1:0] entries[8];
  logic [2:0] write_at, read_at;

  assign head = entries[read_at];

  always_ff @(posedge clk) begin
    // The next free entry takes `tail` in every cycle, which keeps `push` off this wide enable.
    if (!count[3]) entries[write_at] <= tail;
    if (push || scrub) write_at <= write_at + 3'd1;
    if (pop || scrub) read_at <= read_at + 3'd1;
    if (push && !pop) {count, any, several} <= {count + 4'd1, 1'b1, any};
    if (pop && !push) {count, any, several} <= {count - 4'd1, several, count > 4'd2};
    if (rst) {write_at, read_at, count, any, several} <= '0;
  end

endmodule
