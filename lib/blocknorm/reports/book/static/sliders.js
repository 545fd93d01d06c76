// Sliders with no kernel: each position shows a frame that was drawn with the report.

for (const box of document.querySelectorAll(".sliders")) {
  const frames = JSON.parse(box.dataset.frames);
  const inputs = [...box.querySelectorAll("input")];
  const image = box.querySelector("img");
  const download = box.querySelector(".downloads a");
  const message = box.querySelector(".no-figure");

  // Of the frames that have the moved slider's value, the nearest to the others'.
  function nearestFrame(moved) {
    const wanted = inputs.map((input) => input.valueAsNumber);
    const distance = (frame) =>
      frame.position.reduce((sum, place, k) => sum + Math.abs(place - wanted[k]), 0);
    return frames
      .filter((frame) => frame.position[moved] === wanted[moved])
      .reduce((best, frame) => (distance(frame) < distance(best) ? frame : best));
  }

  function show(frame) {
    inputs.forEach((input, k) => {
      const label = JSON.parse(input.dataset.labels)[frame.position[k]];
      input.value = frame.position[k];
      input.setAttribute("aria-valuetext", label);
      input.nextElementSibling.textContent = label;
    });
    message.hidden = !frame.error;
    message.textContent = `No figure for these values: ${frame.error}`;
    image.parentElement.style.visibility = frame.error ? "hidden" : "visible";
    if (frame.file) {
      image.src = download.href = `${box.dataset.folder}/${frame.file}`;
      image.width = frame.width;
    }
  }

  inputs.forEach((input, k) => {
    input.addEventListener("input", () => show(nearestFrame(k)));
  });
  show(frames[0]);
}
