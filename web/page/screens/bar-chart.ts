import { BarController, BarElement, CategoryScale, Chart, LinearScale, Tooltip } from 'chart.js';
import type { Tone } from '../words.js';

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Tooltip);

export interface Bar {
  label: string;
  count: number;
  tone: Tone;
}

/** Returns the function that takes it down. */
export function drawBars(canvas: HTMLCanvasElement, bars: Bar[]): () => void {
  const style = getComputedStyle(canvas);
  const colour = (name: string): string => style.getPropertyValue(`--${name}`);
  const font = { family: style.fontFamily, size: 13 };
  const axis = (labels: string[], color: string, width: number) => ({
    labels,
    afterFit: (scale: { width: number }) => Object.assign(scale, { width }),
    grid: { display: false },
    border: { display: false },
    ticks: { font, color, autoSkip: false, crossAlign: 'near' as const },
  });
  const chart = new Chart(canvas, {
    type: 'bar',
    data: {
      labels: bars.map(({ label }) => label),
      datasets: [
        {
          label: 'Tasks',
          data: bars.map(({ count }) => count),
          backgroundColor: bars.map(({ tone }) => colour(`${tone}-mark`)),
          borderRadius: 4,
          barThickness: 16,
        },
      ],
    },
    options: {
      indexAxis: 'y',
      animation: false,
      maintainAspectRatio: false,
      scales: {
        x: { display: false, max: Math.max(...bars.map(({ count }) => count)) },
        y: axis(
          bars.map(({ label }) => label),
          colour('text'),
          124,
        ),
        counts: {
          type: 'category',
          axis: 'y',
          position: 'right',
          offset: true,
          ...axis(
            bars.map(({ count }) => count.toLocaleString()),
            colour('quiet'),
            56,
          ),
        },
      },
    },
  });
  return () => chart.destroy();
}
