import { window } from "vscode";

import { plain } from "./text";

/** What failed and what to do next. `choices` comes with the kind `ambiguous-session`. */
export class HutchError extends Error {
  constructor(
    message: string,
    readonly hint = "",
    readonly kind = "",
    readonly choices: string[] = [],
  ) {
    super(message);
  }
}

export const log = window.createOutputChannel("Hutch", { log: true });

export function explain(error: unknown): string {
  if (error instanceof HutchError) return `${error.message} ${error.hint}`.trim();
  return error instanceof Error ? error.message : String(error);
}

export function showError(error: unknown): void {
  void window.showErrorMessage(`Hutch: ${plain(explain(error), 1000)}`);
}

/** For work that nobody asked for, such as redrawing: a failure there must not interrupt. */
export function inBackground(work: Thenable<unknown>): void {
  work.then(undefined, (error: unknown) => log.warn(explain(error)));
}
