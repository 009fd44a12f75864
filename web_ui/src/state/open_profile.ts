import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Answers, Question, ScopeFacts, Status } from "../data/answers";
import { type Asked, useAnswerOf } from "../data/ask";
import type { FunctionTable, Search } from "../data/function_table";

export interface OpenProfile {
  id: string;
  status: Status;
  functions: FunctionTable;
  /** The table of functions is not here yet, or is that of a comparison's other section. */
  lacksNames: boolean;
  search: Search;
  /** Undefined until the collector has said. */
  scope?: ScopeFacts;
}

export const ProfileContext = createContext<OpenProfile | undefined>(undefined);

export const useProfile = (): OpenProfile => useContext(ProfileContext) as OpenProfile;

/** An answer about the open profile, renewed whenever that changes. It is held back until it can be named. */
export function useAnswer<Name extends keyof Answers>(
  name: Name,
  question: Question | undefined,
): Asked<Answers[Name]> {
  const { id, status, lacksNames } = useProfile();
  const asked = useAnswerOf(id, status.version, name, question);
  return lacksNames ? { stale: true, failure: asked.failure } : asked;
}
