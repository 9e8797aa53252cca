import { Button } from "../../shared/controls";
import type { PanelProps } from "../types";
import { AuditView } from "./AuditView";
import { CodebookView } from "./CodebookView";
import { CountsView } from "./CountsView";
import { ThemesView } from "./ThemesView";

const VIEW_NAMES = ["Counts", "Codebook", "Audit", "New themes"] as const;
export type CodesViewName = (typeof VIEW_NAMES)[number];

interface Props extends PanelProps {
  viewName: CodesViewName;
  onViewChange: (name: CodesViewName) => void;
  onList: (code: number) => void;
}

/** Only the open view is mounted, so only it sends requests. */
export function CodesTab({ viewName, onViewChange, onList, ...panelProps }: Props) {
  return (
    <div class="kd-codes">
      <div class="kd-filters" role="group" aria-label="View of the codes">
        {VIEW_NAMES.map((name) => (
          <Button label={name} pressed={name === viewName} onClick={() => onViewChange(name)} />
        ))}
      </div>
      {viewName === "Counts" && <CountsView {...panelProps} onList={onList} />}
      {viewName === "Codebook" && <CodebookView {...panelProps} />}
      {viewName === "Audit" && <AuditView {...panelProps} />}
      {viewName === "New themes" && <ThemesView {...panelProps} />}
    </div>
  );
}
