// Looking at a cube from outside, and turning it with the pointer. Z is up, and the cube's corners are at ±1.

const DISTANCE = 6.5;
const DRAG = 8; // pixels, after which a press is no longer a click

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export class Camera {
  yaw = 0.42;
  pitch = 0.5;
  zoom = 1;
  perspective = true;

  turn(yaw, pitch) {
    this.yaw += yaw;
    this.pitch = clamp(this.pitch + pitch, -Math.PI / 2, Math.PI / 2);
  }

  magnify(factor) {
    this.zoom = clamp(this.zoom * factor, 0.4, 3);
  }

  /** Where a point appears, how far behind the centre it is, and how large a unit of length looks there. */
  project([x, y, z]) {
    const right = x * Math.cos(this.yaw) - y * Math.sin(this.yaw);
    const away = x * Math.sin(this.yaw) + y * Math.cos(this.yaw);
    const up = z * Math.cos(this.pitch) + away * Math.sin(this.pitch);
    const depth = away * Math.cos(this.pitch) - z * Math.sin(this.pitch);
    const scale = 255 * this.zoom * (this.perspective ? DISTANCE / (DISTANCE + depth) : 1);
    return { point: [scale * right, -scale * up], depth, scale };
  }

  /** Dragging turns it; the wheel and pinching zoom. `click` and `hover` get points in the SVG's own units. */
  follow(element, { moved, click, hover }) {
    const pressed = new Map();
    let travelled = 0;
    const pointOf = (event) => {
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(element.getScreenCTM().inverse());
      return [x, y];
    };
    element.onpointerdown = (event) => {
      if (event.button) return;
      travelled = pressed.size ? Infinity : 0;
      pressed.set(event.pointerId, event);
      element.setPointerCapture(event.pointerId);
    };
    element.onpointermove = (event) => {
      const before = pressed.get(event.pointerId);
      if (!before) return hover(pointOf(event));
      const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
      const other = [...pressed.values()].find((one) => one !== before);
      pressed.set(event.pointerId, event);
      travelled += apart(event, before);
      if (travelled < DRAG) return;
      if (other) this.magnify(apart(event, other) / (apart(before, other) || 1));
      else this.turn(0.008 * (event.clientX - before.clientX), 0.008 * (event.clientY - before.clientY));
      moved();
    };
    element.onclick = (event) => travelled < DRAG && click(pointOf(event));
    element.onpointerup = element.onpointercancel = (event) => pressed.delete(event.pointerId);
    element.onpointerleave = () => hover(null);
    const wheel = (event) => {
      event.preventDefault();
      this.magnify(Math.exp(-clamp(event.deltaY, -100, 100) / 800));
      moved();
    };
    element.addEventListener("wheel", wheel, { passive: false });
  }
}
