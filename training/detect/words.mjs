// Prints words by language as JSON, from Faker's locale data. Run in the folder that holds node_modules.
import { createRequire } from "node:module";

const { allFakers } = createRequire(`${process.cwd()}/`)("@faker-js/faker");
const locales = "en de fr es pt_BR it pl tr cs_CZ sv nl zh_CN zh_TW ko ja ru uk ar el he th".split(" ");
const sources = ["word.sample", "word.noun", "lorem.word", "person.firstName", "person.lastName", "location.city",
  "location.state", "commerce.department", "commerce.product", "color.human", "date.month", "date.weekday",
  "person.jobTitle", "location.country"];

const words = {};
for (const locale of locales) {
  const faker = allFakers[locale];
  faker.seed(1);
  const found = new Set();
  for (const [module, name] of sources.map((source) => source.split("."))) {
    for (let draw = 0; draw < 500; draw++) faker[module][name]().split(" ").forEach((word) => found.add(word));
  }
  // Locales fall back to English where they have no data.
  words[locale] = [...found].filter((word) => word && (locale === "en" || /[^ -~]/.test(word)));
}
console.log(JSON.stringify(words));
