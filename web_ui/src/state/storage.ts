/** Storage can be blocked, as it is for some pages opened from disk. */
export function withStorage<Result>(use: () => Result): Result | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
