// What the recorded threads of a process and its relay say to each other.
import type { FromConnection, ToConnection } from "../transport/connection";
import type { HttpReply } from "../transport/requests";

/** Shared by the threads of one process. */
export interface RelayAddress {
  /** The name of the channel on which threads join. */
  lobby: string;
  /** One i32, which is 1 once the relay listens there. */
  isUp: Int32Array;
  /** See children.ts. */
  marker: string;
}

export interface Joining {
  thread: string;
  /** One i32, which the relay raises with each answer. */
  bell: Int32Array;
}

export interface RelayedRequest {
  url: string;
  body: Blob | Map<string, Blob> | undefined;
  timeoutMs: number;
}

/** A thread's key stands for its workers too. */
export interface Questions {
  /** Answered once the message has had its effect: the socket is open, or the clock ticks. */
  start(message: ToConnection): FromConnection;
  request(request: RelayedRequest): HttpReply;
  /** The signals for which the app has no listener, and which so end the process. */
  guard(signals: NodeJS.Signals[]): void;
  /** The thread is about to be terminated. */
  finish(thread: string): void;
  /** The process is about to end. */
  leave(thread: string): void;
}

export type Question = {
  [Name in keyof Questions]: {
    type: "question";
    id: number;
    name: Name;
    about: Parameters<Questions[Name]>[0];
  };
}[keyof Questions];

export type ToRelay = ToConnection | Question | { type: "gone"; thread: string };
/** `dying`: a signal is about to end the process. */
export type FromRelay = FromConnection | { type: "dying" };

export const answersOf = (thread: string): string => `${thread} answers`;
