import type { Range } from "../data/answers";
import type { Size } from "../parts/size";
import type { Band, Bar } from "./layout";
import type { Viewport } from "./zoom";

/** What the pointer and the keyboard act on. */
export interface Surface extends Size {
  viewport: Viewport;
  bands: Band[];
  scrollTop: number;
  scrollTo(top: number): void;
  revealRow(track: string, row: number): void;
  selected?: Bar;
  onPick(bar: Bar | undefined): void;
  /** Missing if the chart has no time to select. */
  onRange?(range: Range): void;
}
