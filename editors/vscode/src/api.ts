import { setTimeout as pause } from "node:timers/promises";

import type { Event, Uri } from "vscode";

import type { Buffers } from "./buffers/buffers";
import { explain, log } from "./errors";
import type { Recorded, Requests, Restored } from "./protocol";
import type { Server } from "./server/server";

const EVENT_LIMIT_MS = 60_000;

interface InSession {
  session: string;
  /** Any folder or file in the root. Needed only with several roots. */
  workspace?: Uri;
}

/** `error` says why nothing was recorded. */
type Answer = Promise<Recorded & { error?: string }>;

/** What the extension exports. An event resolves once its checkpoint is durable, and never rejects. */
export interface HutchApi {
  beginTurn(
    event: InSession & {
      prompt?: string;
      agent?: string;
      conversation?: unknown[];
      reportsActions?: boolean;
      editsBuffers?: boolean;
      id?: string;
    },
  ): Answer;
  endTurn(
    event: InSession & { conversation?: unknown[]; interrupted?: boolean; id?: string; reply?: string },
  ): Answer;
  beginAction(
    event: InSession & {
      tool: string;
      id?: string;
      paths?: string[];
      messageCount?: number;
      command?: string;
    },
  ): Answer;
  endAction(event: InSession & { id?: string; failed?: boolean }): Answer;
  endSession(event: InSession): Answer;
  /** A restore was applied, here or anywhere else. */
  onDidRestore: Event<Restored & { workspace: string }>;
}

export function createApi(server: Server, buffers: Buffers): HutchApi {
  const sender =
    (method: Extract<keyof Requests, `${string}${"Begin" | "End"}`>) =>
    async (event: InSession): Answer => {
      const answered = new AbortController();
      try {
        // A copy, since the caller may append to its conversation before this is sent.
        const params = JSON.parse(
          JSON.stringify({ ...event, workspace: event.workspace?.toString() }),
        ) as Requests[typeof method][0];
        return await Promise.race([
          server.request(method, { ...params, buffers: buffers.unsaved() }),
          pause(EVENT_LIMIT_MS, undefined, { signal: answered.signal }).then(() => {
            throw new Error("The server did not answer in time.");
          }),
        ]);
      } catch (error) {
        log.error(`${method}: ${explain(error)}`);
        return { turn: null, action: null, skipped: [], error: explain(error) };
      } finally {
        answered.abort();
      }
    };
  return {
    beginTurn: sender("hutch/turnBegin"),
    endTurn: sender("hutch/turnEnd"),
    beginAction: sender("hutch/actionBegin"),
    endAction: sender("hutch/actionEnd"),
    endSession: sender("hutch/sessionEnd"),
    onDidRestore: server.onDidRestore,
  };
}
