/** Narrow bars, gathered in a line of pixels per row: a screenful is too many to fill one by one. */
export const DIMMED = 0.22;

let swatch: CanvasRenderingContext2D | undefined;
const pixelByColour = { bright: new Map<string, number>(), dimmed: new Map<string, number>() };

export class Slivers {
  private readonly lineByTop = new Map<number, Uint32Array>();
  private readonly width: number;

  constructor(width: number) {
    this.width = Math.max(1, Math.ceil(width));
  }

  add(colour: string, isDimmed: boolean, left: number, top: number, width: number): void {
    let line = this.lineByTop.get(top);
    if (!line) {
      line = new Uint32Array(this.width);
      this.lineByTop.set(top, line);
    }
    const pixel = pixelOf(colour, isDimmed);
    for (let x = Math.max(left, 0); x < Math.min(left + width, this.width); x++) {
      if (!isDimmed || !line[x]) line[x] = pixel;
    }
  }

  paint(context: CanvasRenderingContext2D, height: number): void {
    context.globalAlpha = 1;
    const { width, lineByTop } = this;
    if (!lineByTop.size) return;
    const image = new ImageData(width, lineByTop.size);
    const pixels = new Uint32Array(image.data.buffer);
    for (const [row, line] of [...lineByTop.values()].entries()) pixels.set(line, row * width);
    const lines = blankCanvas(width, lineByTop.size);
    lines.putImageData(image, 0, 0);
    context.imageSmoothingEnabled = false;
    for (const [row, top] of [...lineByTop.keys()].entries()) {
      context.drawImage(lines.canvas, 0, row, width, 1, 0, top, width, height);
    }
  }
}

function pixelOf(colour: string, isDimmed: boolean): number {
  const known = isDimmed ? pixelByColour.dimmed : pixelByColour.bright;
  let pixel = known.get(colour);
  if (pixel === undefined) {
    swatch ??= blankCanvas(1, 1);
    swatch.fillStyle = colour;
    swatch.fillRect(0, 0, 1, 1);
    const { data } = swatch.getImageData(0, 0, 1, 1);
    if (isDimmed) data[3] = 255 * DIMMED;
    pixel = new Uint32Array(data.buffer)[0] as number;
    known.set(colour, pixel);
  }
  return pixel;
}

function blankCanvas(width: number, height: number): CanvasRenderingContext2D {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  return canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
}
