import type { AnyModel } from "@anywidget/types";
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { CommandArguments, CommandName, LiveSnapshot, Reply, Traits } from "./protocol";

const POLL_INTERVAL_MS = 500;

/** One view's channel to its Python widget: sends commands, and receives replies and snapshots. */
export class Connection {
  private readonly viewId = Math.random().toString(36).slice(2);
  private readonly pendingRequests = new Map<string, (reply: Reply<never>) => void>();
  private readonly pollTimer: number;
  private requestCount = 0;
  private waitStartTime = 0; // of the last snapshot, or of the first command sent while idle
  private isSnapshotExpected = true;
  private isPolling = false;
  private latestRevision = 0;

  constructor(readonly model: AnyModel) {
    model.on("msg:custom", this.handleReply);
    model.on("change:view", this.handleSnapshot);
    this.sendNotification("attach", { view: this.viewId });
    this.pollTimer = window.setInterval(this.pollSnapshot, POLL_INTERVAL_MS);
  }

  /** Send a command that gets no reply; its effect arrives as a snapshot. */
  sendNotification<Name extends CommandName>(command: Name, args: CommandArguments<Name>) {
    this.sendMessage({ command, arguments: args });
  }

  /** Send a command and resolve with its reply. Never rejects: a failure is the reply's `error`. */
  sendRequest<Name extends CommandName>(command: Name, args: CommandArguments<Name>): Promise<Reply<Name>> {
    const id = `${this.viewId}-${this.requestCount++}`;
    return new Promise((resolve) => {
      if (this.sendMessage({ id, command, arguments: args })) this.pendingRequests.set(id, resolve);
      else resolve({ id, revision: 0, error: { message: "The kernel is gone. Run the cell again." } });
    });
  }

  setTrait<Name extends keyof Traits>(name: Name, value: Traits[Name]) {
    this.expectSnapshot();
    this.model.set(name, value);
    this.model.save_changes();
  }

  close() {
    clearInterval(this.pollTimer);
    this.model.off("msg:custom", this.handleReply);
    this.model.off("change:view", this.handleSnapshot);
    this.sendNotification("detach", { view: this.viewId });
  }

  /** Returns false if there is no kernel. */
  private sendMessage(message: object) {
    this.expectSnapshot();
    try {
      this.model.send(message);
      return true;
    } catch {
      return false;
    }
  }

  private expectSnapshot() {
    if (!this.isSnapshotExpected && !this.model.get("view").busy) this.waitStartTime = performance.now();
    this.isSnapshotExpected = true;
  }

  private handleReply = (reply: Reply<never>) => {
    this.latestRevision = Math.max(this.latestRevision, reply.revision);
    this.pendingRequests.get(reply.id)?.(reply);
    this.pendingRequests.delete(reply.id);
  };

  private handleSnapshot = () => {
    this.waitStartTime = performance.now();
    this.isSnapshotExpected = false;
  };

  // Some hosts drop the messages of Python's sampling thread, but deliver those of a command handler.
  private pollSnapshot = async () => {
    const snapshot: LiveSnapshot = this.model.get("view");
    const isStale = snapshot.busy || this.isSnapshotExpected || snapshot.revision < this.latestRevision;
    if (this.isPolling || !isStale || performance.now() - this.waitStartTime < POLL_INTERVAL_MS) return;
    this.isPolling = true;
    await this.sendRequest("poll", {});
    this.isPolling = this.isSnapshotExpected = false;
  };
}

export const ConnectionContext = createContext<Connection>(null as never);
export const useConnection = () => useContext(ConnectionContext);

export function useTrait<Name extends keyof Traits>(name: Name): [Traits[Name], (value: Traits[Name]) => void] {
  const connection = useConnection();
  const [, setRenderToken] = useState({});
  useEffect(() => {
    const forceRender = () => setRenderToken({});
    connection.model.on(`change:${name}`, forceRender);
    forceRender();
    return () => connection.model.off(`change:${name}`, forceRender);
  }, [connection, name]);
  return [connection.model.get(name), (value) => connection.setTrait(name, value)];
}

export const useSnapshot = <Snapshot>() => useTrait("view")[0] as Snapshot;

/** The latest reply to `command`, which is sent again when `args` or `version` change. Null `args` send nothing. */
export function useRequest<Name extends CommandName>(
  command: Name,
  args: CommandArguments<Name> | null,
  version: unknown = null,
  debounceMs = 0,
) {
  const connection = useConnection();
  const [reply, setReply] = useState<(Reply<Name> & { argumentsKey: string }) | null>(null);
  const argumentsKey = JSON.stringify(args); // in a reply, identifies the arguments that it answers
  useEffect(() => {
    if (!args) return setReply(null);
    let isCancelled = false;
    const timer = setTimeout(async () => {
      const newReply = await connection.sendRequest(command, args);
      if (!isCancelled) setReply({ ...newReply, argumentsKey });
    }, debounceMs);
    return () => {
      isCancelled = true;
      clearTimeout(timer);
    };
  }, [command, argumentsKey, version]);
  return reply;
}

/** A `version` for `useRequest` that changes at each edit and when sampling starts or stops, not at each sweep. */
export const getDataVersion = ({ revision, busy, sweep }: LiveSnapshot) => `${revision} ${busy ? "busy" : sweep}`;
