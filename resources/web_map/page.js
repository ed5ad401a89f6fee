// Draws the data of engine/web_map. Users' text reaches the page only through textContent.
(() => {
  "use strict";

  const MAX_ZOOM = 18;
  const MIN_STREET_ZOOM = 12;
  const MAX_LISTED_MENTIONS = 50;
  const DAY_MS = 86400000;
  const AREA_COLORS = ["#fee391", "#fec44f", "#fe9929", "#ec7014", "#cc4c02"];
  const [LABEL_WIDTH, LABEL_HEIGHT] = [130, 60];

  const getElement = (id) => document.getElementById(id);
  const data = JSON.parse(getElement("data").textContent);
  const formatCount = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
  const formatDay = (day) => new Date(day * DAY_MS).toISOString().slice(0, 10);
  const foldText = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

  function createElement(tag, ...children) {
    const element = document.createElement(tag);
    element.append(...children);
    return element;
  }

  const places = data.places.map(([id, name, lat, lon]) => ({ id, name, lat, lon, mentions: [] }));
  const mentions = data.mentions.map(([placeIndex, documentIndex, sentenceIndex, start, end, isDoubtful]) => {
    const [headline, day] = data.documents[documentIndex];
    const sentence = data.sentences[sentenceIndex];
    return { place: places[placeIndex], documentIndex, headline, day, sentence, start, end, isDoubtful };
  });

  const map = L.map("map", { preferCanvas: true, maxZoom: MAX_ZOOM, minZoom: 1, worldCopyJump: true });
  map.attributionControl.addAttribution(createElement("span", data.attribution).innerHTML);
  if (data.bounds) map.fitBounds(data.bounds, { padding: [40, 40], maxZoom: 15 });
  else map.fitWorld();

  function drawBackground() {
    if (data.tileUrl) {
      L.tileLayer(data.tileUrl, { maxZoom: MAX_ZOOM }).addTo(map);
      return;
    }
    map.createPane("background").style.zIndex = 250;
    const options = { pane: "background", interactive: false };
    const land = { color: "#aaa", weight: 1, fillColor: "#f7f5f0", fillOpacity: 1 };
    L.geoJSON(data.countries, { ...options, style: land }).addTo(map);
    L.geoJSON(data.provinces, { ...options, style: { ...land, color: "#d0ccc4" } }).addTo(map);
    const streets = L.geoJSON(data.streets, { ...options, style: { color: "#aaa69e", weight: 1 } });
    const labels = L.layerGroup().addTo(map);
    const update = () => {
      if (map.getZoom() >= MIN_STREET_ZOOM) streets.addTo(map);
      else streets.remove();
      labels.clearLayers();
      const bounds = map.getBounds();
      const anchors = [];
      for (const [name, lat, lon] of data.towns.filter(([, lat, lon]) => bounds.contains([lat, lon]))) {
        const { x, y } = map.latLngToContainerPoint([lat, lon]);
        if (anchors.some((other) => Math.abs(other.x - x) < LABEL_WIDTH && Math.abs(other.y - y) < LABEL_HEIGHT)) continue;
        anchors.push({ x, y });
        const html = createElement("span", name);
        const icon = L.divIcon({ html, className: "town", iconSize: [LABEL_WIDTH, 16], iconAnchor: [LABEL_WIDTH / 2, -12] });
        L.marker([lat, lon], { icon, pane: "shadowPane", interactive: false, keyboard: false }).addTo(labels);
      }
    };
    map.on("moveend", update);
    update();
  }

  function showMentions(position, title, listed) {
    const content = createElement("div", createElement("h2", title));
    content.className = "stories";
    const newestFirst = [...listed].sort((first, second) => (second.day ?? -1e9) - (first.day ?? -1e9));
    for (const { headline, day, sentence, start, end, place, isDoubtful } of newestFirst.slice(0, MAX_LISTED_MENTIONS)) {
      // The offsets count code points.
      const characters = [...sentence];
      const slice = (from, to) => characters.slice(from, to).join("");
      const details = [day === null ? "" : formatDay(day), place.name === title ? "" : place.name];
      if (isDoubtful) details.push("position uncertain");
      content.append(
        createElement(
          "article",
          createElement("h3", headline),
          createElement("p", slice(0, start), createElement("mark", slice(start, end)), slice(end)),
          createElement("small", details.filter(Boolean).join(" · ")),
        ),
      );
    }
    if (listed.length > MAX_LISTED_MENTIONS) {
      content.append(createElement("small", `and ${formatCount(listed.length - MAX_LISTED_MENTIONS, "more mention")}`));
    }
    L.popup({ maxHeight: 320, minWidth: 260, maxWidth: 380 }).setLatLng(position).setContent(content).openOn(map);
  }

  // A shape with a place id counts the filtered mentions of that place. Any other has a fixed value.
  let mentionsByPlaceId = new Map();
  const listMentions = ({ id }) => mentionsByPlaceId.get(id) ?? [];
  const getValue = (shape) => (shape.id ? new Set(listMentions(shape).map((item) => item.documentIndex)).size : shape.value);
  const shapes = L.geoJSON(data.shapes, {
    onEachFeature: ({ properties: shape }, layer) =>
      layer.on("click", ({ latlng }) => {
        const value = shape.id || shape.value === null ? "" : `: ${shape.value.toLocaleString("en")}`;
        showMentions(latlng, shape.name + value, listMentions(shape));
      }),
  }).addTo(map);
  const legend = L.control({ position: "bottomleft" });
  legend.onAdd = () => L.DomUtil.create("div", "legend");
  legend.addTo(map);

  function addLegendRow(label, className, color = "") {
    const symbol = createElement("i");
    Object.assign(symbol, { className }).style.background = color;
    legend.getContainer().append(createElement("div", symbol, label));
  }

  function styleShapes() {
    const isArea = ({ geometry }) => geometry.type.endsWith("Polygon");
    const values = data.shapes.filter(isArea).map(({ properties }) => getValue(properties));
    const positive = values.filter((value) => value > 0).sort((first, second) => first - second);
    const quantiles = AREA_COLORS.map((_, index) => positive[Math.ceil(((index + 1) * positive.length) / AREA_COLORS.length) - 1]);
    const maxima = positive.length ? [...new Set(quantiles)] : [];
    shapes.setStyle((feature) => {
      const value = getValue(feature.properties);
      if (!isArea(feature)) return { color: "#b2182b", weight: 3, opacity: value ? 0.6 : 0 };
      const fillColor = AREA_COLORS[maxima.findIndex((maximum) => value <= maximum)];
      const isVisible = value > 0 || !feature.properties.id;
      return { color: "#b86b1b", weight: 1, opacity: isVisible ? 0.7 : 0, fillColor, fillOpacity: value > 0 ? 0.22 : 0 };
    });
    legend.getContainer().replaceChildren();
    addLegendRow("Mentions", "marker");
    addLegendRow("Position uncertain", "marker doubtful");
    maxima.forEach((maximum, index) =>
      addLegendRow(`Documents: up to ${maximum.toLocaleString("en")}`, "", AREA_COLORS[index]),
    );
  }

  const clusters = new Supercluster({
    radius: 60,
    maxZoom: MAX_ZOOM,
    map: ({ count, confidentCount }) => ({ count, confidentCount }),
    reduce: (total, item) => {
      total.count += item.count;
      total.confidentCount += item.confidentCount;
    },
  });
  const markers = L.layerGroup().addTo(map);

  function drawMarkers() {
    markers.clearLayers();
    const bounds = map.getBounds().pad(0.2);
    const box = [bounds.getWest(), bounds.getSouth(), bounds.getEast(), bounds.getNorth()];
    for (const { geometry, properties } of clusters.getClusters(box, map.getZoom())) {
      const { count, confidentCount, place, cluster_id: clusterId } = properties;
      const position = [geometry.coordinates[1], geometry.coordinates[0]];
      const size = count === 1 ? 14 : 18 + 8 * Math.log10(count);
      const html = count === 1 ? "" : count < 10000 ? String(count) : `${Math.round(count / 1000)}k`;
      const icon = L.divIcon({ html, className: confidentCount ? "marker" : "marker doubtful", iconSize: [size, size] });
      const title = place ? place.name : formatCount(count, "mention");
      L.marker(position, { icon, title })
        .on("click", () => {
          const zoom = place ? Infinity : clusters.getClusterExpansionZoom(clusterId);
          if (zoom <= MAX_ZOOM) return map.setView(position, zoom);
          const members = place ? [place] : clusters.getLeaves(clusterId, Infinity).map((leaf) => leaf.properties.place);
          return showMentions(position, title, members.flatMap((member) => member.mentions));
        })
        .addTo(markers);
    }
  }

  const days = [...new Set(data.documents.map(([, day]) => day))].filter((day) => day !== null).sort((a, b) => a - b);
  const sliders = [getElement("first-day"), getElement("last-day")];

  function applyFilter() {
    const words = foldText(getElement("search").value).split(/\s+/).filter(Boolean);
    const [first, last] = sliders.map((slider) => days[slider.valueAsNumber]).sort((a, b) => a - b);
    const isDateFiltered = days.length > 1 && (first > days[0] || last < days.at(-1));
    if (days.length > 1) getElement("date-range").textContent = `${formatDay(first)} to ${formatDay(last)}`;
    const selected = mentions.filter((mention) => {
      if (isDateFiltered && (mention.day === null || mention.day < first || mention.day > last)) return false;
      if (words.length) mention.key ??= foldText(`${mention.place.name} ${mention.headline} ${mention.sentence}`);
      return words.every((word) => mention.key.includes(word));
    });
    for (const place of places) place.mentions = [];
    mentionsByPlaceId = new Map();
    for (const mention of selected) {
      const { id } = mention.place;
      mention.place.mentions.push(mention);
      (mentionsByPlaceId.get(id) ?? mentionsByPlaceId.set(id, []).get(id)).push(mention);
    }
    clusters.load(
      places
        .filter((place) => place.mentions.length)
        .map((place) => ({
          type: "Feature",
          geometry: { type: "Point", coordinates: [place.lon, place.lat] },
          properties: {
            place,
            count: place.mentions.length,
            confidentCount: place.mentions.filter((mention) => !mention.isDoubtful).length,
          },
        })),
    );
    const documentCount = new Set(selected.map((mention) => mention.documentIndex)).size;
    getElement("summary").textContent = `${formatCount(selected.length, "mention")} in ${formatCount(documentCount, "document")}`;
    map.closePopup();
    styleShapes();
    drawMarkers();
  }

  getElement("dates").hidden = days.length < 2;
  sliders.forEach((slider, index) => Object.assign(slider, { min: 0, max: days.length - 1, value: index * days.length }));
  let timer;
  document.querySelector("header").addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(applyFilter, 120);
  });
  map.invalidateSize();
  drawBackground();
  applyFilter();
  map.on("moveend", drawMarkers);
})();
