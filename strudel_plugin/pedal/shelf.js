// Keeps unsent takes in IndexedDB, so that they outlive the page.

/** @import { Parcel } from './outbox.js' */

const STORE = 'parcels';

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** Transactions run in the order of the calls. */
async function store() {
  if (!database) {
    const opening = indexedDB.open('samuel-looper', 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: 'token' });
    database = settled(opening);
  }
  return (await database).transaction(STORE, 'readwrite').objectStore(STORE);
}

/** @param {Parcel} parcel */
export const shelve = async (parcel) => settled((await store()).put(parcel));

/** @param {Parcel} parcel */
export const unshelve = async (parcel) => settled((await store()).delete(parcel.token));

/**
 * The parcels for one room, oldest first.
 * @param {string} roomUrl
 * @returns {Promise<Parcel[]>}
 */
export async function shelved(roomUrl) {
  /** @type {Parcel[]} */
  const all = await settled((await store()).getAll());
  return all.filter(({ room }) => room === roomUrl).sort((a, b) => a.madeAt - b.madeAt);
}
