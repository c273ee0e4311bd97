const plain = (text) => text.normalize("NFKC").toLowerCase().replace(/[‘’ʼ]/g, "'").replace(/[“”„]/g, '"').replace(/\s+/g, " ");

/** Words, and phrases in quotes. A quote that is still open runs to the end. */
const terms = (query) => [...plain(query).matchAll(/"([^"]*)"?|[^ "]+/g)].map(([word, phrase]) => phrase ?? word);

for (const section of document.querySelectorAll(".examples")) {
  const articles = [...section.querySelectorAll("article")];
  const texts = articles.map((article) => [...article.querySelectorAll("h3, dt.verdict, dd")].map((part) => plain(part.textContent)).join("\n"));
  section.querySelector("input").addEventListener("input", ({ target }) => {
    const wanted = terms(target.value);
    articles.forEach((article, index) => {
      article.hidden = !wanted.every((term) => texts[index].includes(term));
    });
    for (const count of section.querySelectorAll("output")) count.value = articles.filter((article) => !article.hidden).length;
    section.querySelector(".query").textContent = wanted.length ? ` that match the search ‹${target.value.trim()}›` : "";
  });
}

// A long answer opens at its excerpt, once it comes into view.
const scroller = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    target.scrollTop = target.querySelector("mark").offsetTop - target.clientHeight / 3;
    scroller.unobserve(target);
  }
});
for (const mark of document.querySelectorAll("dd > mark")) scroller.observe(mark.parentElement);
