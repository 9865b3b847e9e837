/** What a command acts on. A row of the timeline is one; a command asks for whatever is missing. */
export interface Target {
  workspace?: string;
  /** A turn `7`, an action `"7.2"` or a restore `"r3"`. */
  turn?: number | string;
  checkpoint?: string;
  path?: string;
}
