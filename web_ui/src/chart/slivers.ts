/** Narrow bars, drawn a colour at a time: setting a canvas's colour costs more than filling a bar. */
export const DIMMED = 0.22;

export class Slivers {
  private readonly bright = new Map<string, number[]>();
  private readonly dimmed = new Map<string, number[]>();

  add(colour: string, isDimmed: boolean, left: number, top: number, width: number): void {
    const group = isDimmed ? this.dimmed : this.bright;
    const places = group.get(colour);
    if (places) places.push(left, top, width);
    else group.set(colour, [left, top, width]);
  }

  paint(context: CanvasRenderingContext2D, height: number): void {
    for (const group of [this.dimmed, this.bright]) {
      context.globalAlpha = group === this.dimmed ? DIMMED : 1;
      for (const [colour, places] of group) {
        context.fillStyle = colour;
        for (let at = 0; at < places.length; at += 3) {
          context.fillRect(places[at] as number, places[at + 1] as number, places[at + 2] as number, height);
        }
      }
    }
  }
}
