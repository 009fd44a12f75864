// URLs as they are shown in a profile.

/** A query can hold a token, or what was typed into a form. */
export function withoutQuery(url: string): string {
  return url.replace(/[?#].*/s, "").replace(/\/\/[^/]*@/, "//");
}

export function fileName(url: string): string {
  return withoutQuery(url).split("/").findLast(Boolean) ?? "";
}
