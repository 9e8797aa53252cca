import { useRef, useState } from "preact/hooks";
import { getDataVersion, useRequest } from "../../shared/connection";
import { Button } from "../../shared/controls";
import { formatCount } from "../../shared/format";
import type { Proposal } from "../../shared/protocol";
import type { PanelProps } from "../types";
import { IGNORE_REPEATS, usePendingEdit } from "../usePendingEdit";
import { RequestStatus } from "./RequestStatus";

export function ThemesView({ snapshot, gestures }: PanelProps) {
  const containerRef = useRef<HTMLDivElement>(null);
  // Proposals are slow to compute, and the sweeps after an edit would change them.
  const reply = useRequest("proposals", snapshot.busy ? null : {}, getDataVersion(snapshot));
  const { isCurrent, submitEdit } = usePendingEdit(reply);
  const [acceptedName, setAcceptedName] = useState<string>();
  const acceptProposal = async ({ documents, name }: Proposal) => {
    containerRef.current?.focus({ preventScroll: true });
    if (await submitEdit(() => gestures.applyEdit("create_from_documents", documents, name))) setAcceptedName(name);
  };
  const isAccepted = acceptedName && gestures.topics.some(({ name }) => name === acceptedName);
  return (
    <div class="kd-themes" ref={containerRef} tabIndex={-1} {...IGNORE_REPEATS}>
      <p class="kd-muted">
        Groups of similar documents that fit no topic well. Accept one to make it a topic; any audited documents must
        then be coded again.
      </p>
      <p role="status">{isAccepted && `Added the topic “${acceptedName}”.`}</p>
      <RequestStatus
        reply={reply}
        loadingText={snapshot.busy ? "Waiting for sampling to stop…" : "Looking for new themes…"}
      />
      {reply?.result?.length === 0 && <p class="kd-empty">No group of documents stands apart from the topics.</p>}
      {reply?.result?.map((proposal) => (
        <article key={proposal.name} class="kd-proposal" aria-label={proposal.name}>
          <header>
            <h3>{proposal.name}</h3>
            <span class="kd-muted">{formatCount(proposal.size, "document")}</span>
            <Button label="Accept" disabled={!isCurrent} onClick={() => acceptProposal(proposal)} />
          </header>
          <p>{proposal.words}</p>
          {proposal.texts.map((text) => (
            <blockquote>{text}</blockquote>
          ))}
        </article>
      ))}
    </div>
  );
}
