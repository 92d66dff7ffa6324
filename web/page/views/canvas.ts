// Pictures as bytes: four for each pixel, row by row. The fourth, its opacity, is encrypted but not drawn.

/** The pixels of a side. Such a picture fills 64 sectors. */
export const SIDE = 256;

function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  canvas.width = canvas.height = SIDE;
  const context = canvas.getContext("2d");
  if (!context) throw new Error("This browser cannot draw pictures.");
  return context;
}

function captured(paint: (context: CanvasRenderingContext2D) => void): Uint8Array {
  const context = contextOf(document.createElement("canvas"));
  context.fillStyle = "#fff";
  context.fillRect(0, 0, SIDE, SIDE);
  paint(context);
  return Uint8Array.from(context.getImageData(0, 0, SIDE, SIDE).data);
}

/** A padlock in flat colours, whose equal blocks a weak mode keeps. */
export function padlock(): Uint8Array {
  return captured((context) => {
    const shapes = [
      ["#dbe7ff", "M0 0h256v256H0z"],
      ["#3d4a63", "M64 124V88a64 64 0 0 1 128 0v36h-30V88a34 34 0 0 0-68 0v36z"],
      ["#f2b01e", "M52 116h152a14 14 0 0 1 14 14v90a14 14 0 0 1-14 14H52a14 14 0 0 1-14-14v-90a14 14 0 0 1 14-14z"],
      ["#1b2233", "M116 178a22 22 0 1 1 24 0l7 36h-38z"],
    ] as const;
    for (const [colour, path] of shapes) {
      context.fillStyle = colour;
      context.fill(new Path2D(path));
    }
  });
}

/** The user's picture, scaled to fit. */
export async function fitted(file: Blob): Promise<Uint8Array> {
  const image = await createImageBitmap(file);
  const scale = SIDE / Math.max(image.width, image.height);
  const [width, height] = [image.width * scale, image.height * scale];
  const bytes = captured((context) => context.drawImage(image, (SIDE - width) / 2, (SIDE - height) / 2, width, height));
  image.close();
  return bytes;
}

/** Draws `bytes`, with a ring around the pixel that holds byte `ringed`, since one pixel is easily missed. */
export function draw(canvas: HTMLCanvasElement, bytes: Uint8Array, ringed?: number): void {
  const context = contextOf(canvas);
  const image = context.createImageData(SIDE, SIDE);
  image.data.set(bytes.map((byte, index) => (index % 4 === 3 ? 255 : byte)));
  context.putImageData(image, 0, 0);
  if (ringed === undefined) return;
  const pixel = Math.floor(ringed / 4);
  context.arc((pixel % SIDE) + 0.5, Math.floor(pixel / SIDE) + 0.5, 14, 0, 2 * Math.PI);
  for (const [colour, width] of [["#fff", 4] as const, ["#c2255c", 2] as const]) {
    context.strokeStyle = colour;
    context.lineWidth = width;
    context.stroke();
  }
}
