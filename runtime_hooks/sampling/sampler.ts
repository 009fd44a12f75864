/** A way to sample this thread's JavaScript. */
export interface Sampler {
  /** How long a batch lasts. A thread that dies without warning loses its last one. */
  batchUs: number;
  /** A batch can end in the middle of a task. */
  worksWithinTasks: boolean;
  /** Begins a batch, and gives the function that ends it and has it sent with this title. */
  begin(title: string): (() => void) | undefined;
}
