/** `fetch`, with an error in plain words if the server is gone. */
export async function askServer(address, options) {
  try {
    return await fetch(address, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error("The viewer does not answer. Start `pbp view` again.");
  }
}
