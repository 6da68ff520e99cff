// Turns the files that the reader chose into a job's uploads, which must fit in one request.

import { readFile } from "../files.js";
import { limits } from "../server.js";
import { counted, quoted, whole } from "../words.js";

const IMAGE_TYPES = ["image/jpeg", "image/png", "image/webp"];
const METADATA_NAME = /^metadata\.(csv|jsonl)$/i;
// The longer side, in pixels, at each try to make them fit.
const SIDES = [1024, 768, 512, 384];
// What is left for images of a request's bytes, once they are in base64 and the rest of the job is added.
const USABLE_SHARE = 0.7;
const MOST_NAMED = 5;

export class UploadError extends Error {}

/** Returns `{uploads, pictures, notes}`. `pictures` has the files by name, and `notes` are sentences for the reader. */
export async function prepareUploads(files, { max_images }) {
  const metadata = files.find(({ name }) => METADATA_NAME.test(name));
  const images = files.filter(({ type }) => IMAGE_TYPES.includes(type));
  if (!images.length) throw new UploadError("None of those files is a JPEG, PNG or WebP image.");
  if (images.length > max_images) throw new UploadError(`A job takes at most ${counted(max_images, "image")}.`);
  const labels = metadata ? await labelsIn(metadata) : new Map();
  const { blobs, side } = await fitted(images);
  const uploads = [];
  for (const [place, { name }] of images.entries()) {
    if (blobs[place]) uploads.push({ name, data: await dataUrl(blobs[place]), ...labels.get(name) });
  }
  const unused = files.filter((file) => file !== metadata && !blobs[images.indexOf(file)]).map(({ name }) => name);
  const notes = [
    `${counted(uploads.length, "image")} chosen.`,
    side && `To fit in one request, they are scaled to at most ${whole(side)} pixels a side.`,
    metadata &&
      `“${metadata.name}” has a row for ${whole(uploads.filter(({ name }) => labels.has(name)).length)} of them.`,
    unused.length &&
      `Left out, as not readable images: ${quoted(unused.slice(0, MOST_NAMED))}${unused.length > MOST_NAMED ? `, and ${whole(unused.length - MOST_NAMED)} more` : ""}.`,
  ];
  return { uploads, pictures: new Map(images.map((file) => [file.name, file])), notes: notes.filter(Boolean) };
}

async function labelsIn(file) {
  const { descriptions } = await readFile(file, { field: "file_name" });
  const rows = descriptions.filter(({ text }) => text);
  return new Map(rows.map(({ text, scene, gender }) => [text.split(/[/\\]/).at(-1), { scene, gender }]));
}

/** The files as they are, if they fit, and otherwise at the largest size that does. */
async function fitted(images) {
  const room = limits.max_body_bytes * USABLE_SHARE;
  if (images.reduce((sum, { size }) => sum + size, 0) <= room) return { blobs: images };
  for (const side of SIDES) {
    const blobs = [];
    let total = 0;
    for (const image of images) {
      blobs.push(await scaled(image, side));
      total += blobs.at(-1)?.size ?? 0;
      if (total > room) break;
    }
    if (total <= room) return { blobs, side };
  }
  throw new UploadError(
    "Even scaled down, they do not fit in one request. Choose fewer, or use connote debias run --images.",
  );
}

/** Null for a file that is no image. */
async function scaled(file, side) {
  const bitmap = await createImageBitmap(file).catch(() => null);
  if (!bitmap) return null;
  const scale = Math.min(1, side / Math.max(bitmap.width, bitmap.height));
  const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "white", imageSmoothingQuality: "high" });
  context.fillRect(0, 0, canvas.width, canvas.height); // JPEG would turn transparent parts black.
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  const blob = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.8 });
  return scale === 1 && file.size < blob.size ? file : blob;
}

function dataUrl(blob) {
  return new Promise((resolve, reject) => {
    const onerror = () => reject(new UploadError("A file has moved or changed. Choose the images again."));
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result), onerror });
    reader.readAsDataURL(blob);
  });
}
