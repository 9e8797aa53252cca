import { createContext, type ComponentChildren } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useConnection, useSnapshot } from "./connection";
import { Button, IconButton } from "./controls";
import { JournalBanner } from "./JournalBanner";
import type * as Protocol from "./protocol";
import { useFocusRetention } from "./useFocusRetention";
import { useRepeatGuard } from "./useRepeatGuard";

export type EditCall = { method: string; arguments: unknown[] };
type Refusal = { id: string; error: Protocol.CommandError; call: EditCall; options: Protocol.RetryOptions };
type RetriedEdit = { call: EditCall; reply: Protocol.Reply<"edit"> };

type AnyEditFunction = Protocol.EditFunction<Record<string, unknown[]>>;
const EditContext = createContext<AnyEditFunction>(null as never);
const RetryContext = createContext<RetriedEdit | null>(null);

/** The latest edit that was refused, and then applied from the refusal's button. */
export const useRetriedEdit = () => useContext(RetryContext);

// Each returns a function that calls one edit method of the model. An error is displayed, and returned in the reply.
export const useTopicEdit = (): Protocol.EditFunction<Protocol.TopicEdits> => useContext(EditContext);
export const useDebuggerEdit = (): Protocol.EditFunction<Protocol.DebuggerEdits> => useContext(EditContext);

/** The frame of an editable widget: provides the edit hooks and undo shortcuts, and shows errors and the journal. */
export function EditProvider({ children }: { children: ComponentChildren }) {
  const connection = useConnection();
  const snapshot = useSnapshot<Protocol.LiveSnapshot>();
  const [refusal, setRefusal] = useState<Refusal | null>(null);
  const [retriedEdit, setRetriedEdit] = useState<RetriedEdit | null>(null);
  const frameRef = useRef<HTMLDivElement>(null);
  const { recordEdit, guardProps } = useRepeatGuard();
  useFocusRetention(frameRef);

  const submitEdit = async (call: EditCall, options: Protocol.RetryOptions = {}) => {
    recordEdit();
    setRefusal(null);
    const reply = await connection.sendRequest("edit", { ...call, ...options } as Protocol.CommandArguments<"edit">);
    if (reply.error) setRefusal({ id: reply.id, error: reply.error, call, options });
    return reply;
  };
  const sendEdit: AnyEditFunction = (method, ...args) => submitEdit({ method, arguments: args });
  const retryEdit = async (call: EditCall, options: Protocol.RetryOptions) => {
    const reply = await submitEdit(call, options);
    if (!reply.error) setRetriedEdit({ call, reply });
  };
  const handleKeyDown = (event: KeyboardEvent) => {
    const key = event.key.toLowerCase();
    if ((event.target as Element).matches("input:not([type=range], [type=checkbox]), textarea")) return;
    if (key === "escape") setRefusal(null);
    if (!(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    connection.sendNotification("control", { action: key === "y" || event.shiftKey ? "redo" : "undo" });
  };
  const { busy, revision, sweep, notice } = snapshot;

  return (
    <EditContext.Provider value={sendEdit}>
      <div
        class="kd-frame"
        ref={frameRef}
        tabIndex={-1}
        {...guardProps}
        onKeyDown={handleKeyDown}
        data-busy={busy}
        data-revision={revision}
        data-sweep={sweep}
      >
        <JournalBanner snapshot={snapshot} />
        <RetryContext.Provider value={retriedEdit}>{children}</RetryContext.Provider>
        {notice && (
          <div class="kd-banner kd-negative" role="alert">
            {notice}
          </div>
        )}
        {refusal && (
          <EditError
            key={refusal.id}
            refusal={refusal}
            onRetry={(options) => retryEdit(refusal.call, options)}
            onClose={() => setRefusal(null)}
          />
        )}
      </div>
    </EditContext.Provider>
  );
}

interface EditErrorProps {
  refusal: Refusal;
  onRetry: (options: Protocol.RetryOptions) => void;
  onClose: () => void;
}

/** Takes the focus itself, so that a further Enter answers nothing, and returns it on closing. */
function EditError({ refusal: { error, options }, onRetry, onClose }: EditErrorProps) {
  const { message, chain, confirmation } = error;
  const elementRef = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = elementRef.current!;
    const previous = (element.getRootNode() as Document).activeElement as HTMLElement | null;
    // A late refusal must not interrupt typing in another cell.
    if (element.closest(".kd")!.contains(previous) || document.activeElement === document.body) {
      element.focus({ preventScroll: true });
      element.scrollIntoView({ block: "nearest" });
    }
    return () => void (element.matches(":focus-within") && previous?.focus({ preventScroll: true }));
  }, []);
  const existing = chain?.find(({ key }) => key);
  const retractAndRetry = () =>
    onRetry({ ...options, retracted_keys: [...(options.retracted_keys ?? []), existing!.key!] });
  return (
    <div class="kd-edit-error" role="alert" tabIndex={-1} ref={elementRef}>
      <div>
        <strong>{confirmation ? "Not done yet." : "Not done."}</strong> {message}
        <ol>
          {chain?.map(({ key, label }) => (
            <li>{key ? label : `${label} (new)`}</li>
          ))}
        </ol>
        {confirmation ? (
          <>
            <Button label={confirmation} onClick={() => onRetry({ ...options, is_confirmed: true })} />{" "}
            <Button label="Cancel" onClick={onClose} />
          </>
        ) : (
          existing && <Button label={`Retract “${existing.label}” and try again`} onClick={retractAndRetry} />
        )}
      </div>
      <IconButton icon="close" label="Close" onClick={onClose} />
    </div>
  );
}
