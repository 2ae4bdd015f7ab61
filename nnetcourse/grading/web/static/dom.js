// What every script of the marking page needs.
export const $ = selector => document.querySelector(selector);
export const $$ = selector => [...document.querySelectorAll(selector)];

export function post(url, body, options) {
  const headers = { "X-XSRFToken": document.body.dataset.xsrf };
  return fetch(url, { method: "POST", headers, body, redirect: "error", ...options });
}
