import { useMemo, useState } from "preact/hooks";
import { getDataVersion, useRequest } from "../shared/connection";
import { Button, Icon, IconButton, Menu } from "../shared/controls";
import { getDragProps } from "../shared/drag";
import { formatCount, formatNumber } from "../shared/format";
import type { MapPoint } from "../shared/protocol";
import { TopicLabel } from "./TopicLabel";
import type { PanelProps } from "./types";
import type { DocumentActions } from "./useDocumentActions";

type Position = [x: number, y: number]; // in map coordinates

const HIT_RADIUS = 0.04;
const [HOVER_DEBOUNCE_MS, HOVER_TEXT_LENGTH] = [40, 240];
const LARGE_POINTS_MAX_COUNT = 400;

interface Props extends PanelProps {
  actions: DocumentActions;
  onList: (rows: number[]) => void;
}

/** The even-odd rule. */
function isInPolygon([x, y]: Position, polygon: Position[]) {
  const crossedEdges = polygon.filter(([x1, y1], index) => {
    const [x0, y0] = polygon.at(index - 1)!;
    return y0 > y !== y1 > y && x < x0 + ((x1 - x0) * (y - y0)) / (y1 - y0);
  });
  return crossedEdges.length % 2 === 1;
}

function findNearestPoint(points: MapPoint[], [x, y]: Position) {
  const distances = points.map((point) => Math.hypot(point[1] - x, point[2] - y));
  return points[distances.indexOf(Math.min(HIT_RADIUS, ...distances))];
}

function getMapPosition({ currentTarget, clientX, clientY }: PointerEvent): Position {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
    (currentTarget as SVGSVGElement).getScreenCTM()!.inverse(),
  );
  return [x, y];
}

/** Zero-length segments, which round line caps draw as dots: one element for each topic, not for each document. */
const formatDots = (points: MapPoint[]) => points.map(([, x, y]) => `M${x} ${y}h0`).join("");

export function DocumentMap({ snapshot, gestures, actions, onList }: Props) {
  const reply = useRequest("document_map", snapshot.sweep ? {} : null, getDataVersion(snapshot));
  const points = reply?.result?.points;
  const { selectedRows } = actions;
  const [stroke, setStroke] = useState<Position[] | null>(null); // the lasso while it is drawn
  const [lasso, setLasso] = useState<{ polygon: Position[]; rows: number[] } | null>(null);
  const [hoveredPoint, setHoveredPoint] = useState<MapPoint>();
  const hoverArguments = hoveredPoint ? { row: hoveredPoint[0], offset: 0, length: HOVER_TEXT_LENGTH } : null;
  const hoverText = useRequest("document_text", hoverArguments, null, HOVER_DEBOUNCE_MS)?.result;
  const layers = useMemo(
    () =>
      [...new Set(points?.map((point) => point[3]))].map((id) => ({
        id,
        path: formatDots(points!.filter((point) => point[3] === id)),
      })),
    [points],
  );
  const selectedPoints = useMemo(() => {
    const rows = new Set(selectedRows);
    return points?.filter(([row]) => rows.has(row)) ?? [];
  }, [points, selectedRows]);

  if (reply?.error) return <p class="kd-empty">{reply.error.message}</p>;
  if (!points)
    return (
      <p class="kd-empty" role="status">
        <progress aria-label="Loading" /> Drawing the map. The first time takes a few seconds…
      </p>
    );

  const total = reply.result!.total;
  const polygon = lasso?.rows === selectedRows ? lasso.polygon : null; // any other change of the selection removes it
  const payload = actions.createPayload(selectedRows);

  const handlePointerDown = (event: PointerEvent) => {
    if (event.button !== 0 || !event.isPrimary) return;
    const position = getMapPosition(event);
    const nearest = findNearestPoint(points, position);
    const isOnSelection = (polygon && isInPolygon(position, polygon)) || (nearest && selectedRows.includes(nearest[0]));
    setHoveredPoint(undefined);
    actions.focusPanel();
    if (isOnSelection && !event.shiftKey)
      return getDragProps(payload, () => nearest && actions.toggleRow(nearest[0])).onPointerDown(event);
    event.preventDefault();
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    setStroke([position]);
  };
  const handlePointerMove = (event: PointerEvent) => {
    const position = getMapPosition(event);
    setStroke((previous) => previous && [...previous, position]);
    if (!event.buttons) setHoveredPoint(findNearestPoint(points, position));
  };
  const handlePointerUp = (event: PointerEvent) => {
    if (!stroke) return;
    setStroke(null);
    const [startX, startY] = stroke[0]!;
    if (stroke.every(([x, y]) => Math.hypot(x - startX, y - startY) < HIT_RADIUS)) {
      const nearest = findNearestPoint(points, [startX, startY]);
      return nearest ? actions.toggleRow(nearest[0]) : actions.selectRows([]);
    }
    const enclosedRows = points.filter(([, x, y]) => isInPolygon([x, y], stroke)).map(([row]) => row);
    const rows = [...new Set([...(event.shiftKey ? selectedRows : []), ...enclosedRows])];
    actions.selectRows(rows);
    setLasso(enclosedRows.length ? { polygon: stroke, rows } : null);
  };

  return (
    <div class="kd-document-map" style={{ "--kd-point-size": points.length > LARGE_POINTS_MAX_COUNT ? "4px" : "7px" }}>
      <div class="kd-filters">
        {selectedRows.length ? (
          <>
            <button
              class="kd-button kd-selection-handle"
              title="Drag to a topic, or press Enter to pick up"
              {...getDragProps(payload, () => {})}
            >
              <Icon name="grip" /> {payload.label}
            </button>
            <Button label="List" onClick={() => (actions.focusPanel(), onList(selectedRows))} />
            <span class="kd-spacer" />
            <Menu label="Assign to" items={actions.createMenuItems(selectedRows)} />
            <IconButton icon="close" label="Deselect documents" onClick={actions.clearSelection} />
          </>
        ) : (
          <span class="kd-muted">Draw around documents, then drag them to a topic.</span>
        )}
      </div>
      <div class="kd-map-area">
        <svg
          viewBox="-1.05 -1.05 2.1 2.1"
          preserveAspectRatio="none"
          role="img"
          aria-label="Map of documents, coloured by topic"
          onPointerDown={handlePointerDown}
          onPointerMove={handlePointerMove}
          onPointerUp={handlePointerUp}
          onPointerCancel={() => setStroke(null)}
          onPointerLeave={() => setHoveredPoint(undefined)}
        >
          <path
            class="kd-selected-points"
            d={formatDots(hoveredPoint ? [...selectedPoints, hoveredPoint] : selectedPoints)}
          />
          {layers.map(({ id, path }) => (
            <path
              key={id}
              d={path}
              stroke={gestures.findTopic(id)?.colour ?? "gray"}
              data-current={id === gestures.selectedTopic.id}
            />
          ))}
          {(stroke ?? polygon) && <polygon data-draggable={!stroke} points={(stroke ?? polygon)!.join(" ")} />}
        </svg>
        {hoveredPoint && hoverText?.row === hoveredPoint[0] && (
          <div
            class="kd-popup"
            role="tooltip"
            style={
              hoveredPoint[2] < 0
                ? { top: `${56 + 47.6 * hoveredPoint[2]}%` }
                : { bottom: `${56 - 47.6 * hoveredPoint[2]}%` }
            }
          >
            <TopicLabel id={hoveredPoint[3]} gestures={gestures} />
            <p>
              {hoverText.text}
              {hoverText.next_offset && "…"}
            </p>
          </div>
        )}
      </div>
      <p class="kd-muted">
        {points.length < total
          ? `A sample of ${formatNumber(points.length)} of ${formatCount(total, "document")}`
          : `All ${formatCount(total, "document")}`}
        . Similar ones lie close together; the selected topic's are larger.
      </p>
    </div>
  );
}
