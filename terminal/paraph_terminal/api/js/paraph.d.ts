/** The answer to `POST /v1/tickets`, which the till's backend hands to its page. */
export interface IssuedTicket {
  ticket: string;
  reference: string;
}

export type Outcome =
  | "accept"
  | "reject"
  | "uncertain"
  | "locked"
  | "not-enrolled"
  | "timeout"
  | "cancelled"
  | "error"
  | "captured"
  | "enrolled"
  | "refused";

export interface Report {
  id?: string;
  reference: string;
  state: "open" | "ended";
  outcome?: Outcome;
  reason?: string;
  message?: string;
  tries_left?: number;
  retry_after_s?: number;
  receipt?: { payload: string; signature: string };
  picture_svg?: string;
}

/** The pad is ready for signature `number` of `total`. */
export interface Prompt {
  number: number;
  total: number;
  again: boolean;
  left_s: number;
}

export interface Options {
  /** Shows the live ink, in its CSS `color`. Give it a CSS width. */
  canvas?: HTMLCanvasElement;
  onPrompt?: (prompt: Prompt) => void;
  /** For a ticket with `own_ink`: signature_pad's `toData()`, a file's text, or a data URL. */
  signatures?: (string | object)[];
  /** Of a PDF or TIFF that has several. */
  page?: number;
}

export interface Attempt {
  /** The ended sale. It waits up to two minutes for a terminal that does not answer. */
  result: Promise<Report>;
  clear(): Promise<void>;
  done(): Promise<void>;
  cancel(): Promise<void>;
}

/** The terminal turned a request down. `reason` is a code such as `busy` or `ticket-spent`. */
export class Refusal extends Error {
  status: number;
  reason: string;
}

/** Starts the ticket's sale. */
export function start(issued: IssuedTicket, options?: Options): Attempt;

/** Like `start`, for a ticket that may have been used already, as after a reload. */
export function resume(issued: IssuedTicket, options?: Options): Attempt;

/** Where the ticket's sale stands. */
export function read(issued: IssuedTicket): Promise<Report>;
