"""Model-written examples, from which a head learns which labels say nothing of a subject."""

_NO_SUBJECT = """
difference, way, thing, experience, service, life, system, process, information, development,
area, world, group, level, value, feature, option, element, item, object, factor, situation,
condition, state, activity, action, event, effort, opportunity, challenge, benefit, impact,
outcome, goal, purpose, reason, cause, answer, question, advice, tip, trick, suggestion,
recommendation, opinion, idea, thought, concept, meaning, definition, explanation, description,
overview, introduction, summary, note, detail, list, name, title, version, update, change,
improvement, increase, decrease, growth, size, length, amount, quantity, ratio, rate,
percentage, total, average, limit, minimum, maximum, top, bottom, side, middle, edge, surface,
inside, front, back, piece, portion, half, couple, pair, batch, bunch, unit, form, format,
style, manner, mode, method, technique, procedure, practice, approach, strategy, plan, step,
stage, phase, start, beginning, ending, finish, period, duration, date, deadline, future, past,
friend, guy, man, woman, lady, folks, someone, member, user, reader, visitor, participant,
official, spokesman, leader, expert, colleague, team, staff, community, public, company,
organization, agency, department, office, center, program, project, initiative, product, tool,
resource, source, material, content, post, page, link, site, report, story, statement,
announcement, comment, message, response, request, result, output, input, parameter, example,
sample, instance, attempt, try, mistake, error, trouble, concern, risk, chance, possibility,
ability, capability, quality, property, characteristic, aspect, attribute, function, role, task,
need, requirement, rule, standard, choice, decision, preference, interest, attention, focus,
support, access, use, usage, application, implementation, operation, performance, analysis,
evaluation, assessment, observation, evidence, finding, relationship, connection, combination,
variation, type, category, kind, variety, structure, framework, model, pattern, basics,
essentials, success, failure, win, loss, deal, move, turn, look, view, sense, feeling, trying,
making, getting, doing, going, looking, working, putting, adding, taking, keeping, thanks, edit,
digit, number, figure, word, line, point, star, fan, home, country, city, region, nation,
location, position, direction, moment, today, season, minute, best way, good idea, main reason,
right way, same time, long time, great job, first step, next level, key factor, large number,
high quality, new feature, more information, further details, related topics, next steps, see
also, frequently asked questions, read more, case report, present study, total number, common
problem, general rule, other hand, openness, effectiveness, efficiency, accuracy, consistency,
availability, presence, absence, lack, excess, talk, final, text, cost, setting,
processing, collection, component, field, term, case
"""
_SUBJECT = """
football, tennis, basketball, baseball, cricket, golf, hockey, boxing, swimming, cycling,
olympics, sport, politics, election, parliament, senate, government, president, immigration,
tax, budget, economy, inflation, unemployment, banking, mortgage, insurance, pension, stock
market, trade, oil, energy, solar power, climate change, weather, earthquake, flood, pollution,
recycling, agriculture, gardening, soil, tree, flower, dog, cat, bird, horse, fishing, health,
cancer, diabetes, vaccine, surgery, pregnancy, nutrition, sleep, exercise, mental health,
depression, hospital, education, school, university, teaching, mathematics, physics, chemistry,
biology, genetics, astronomy, history, philosophy, religion, law, crime, police, court, prison,
war, military, terrorism, privacy, security, encryption, password, authentication, firewall,
network, database, query, index, cluster, server, backup, cloud, storage, memory, API, Python,
Java, Linux, Android, browser, email, search, analytics, dashboard, logging, monitoring,
testing, debugging, installation, migration, configuration, plugin, permissions, billing,
payment, refund, shipping, invoice, marketing, advertising, hiring, salary, contract,
procurement, accessibility, usability, design, typography, photography, camera, video, audio,
music, guitar, film, television, theatre, fashion, art, books, poetry, games, chess, poker,
travel, visa, passport, airport, flight, hotel, train, bus, car, bicycle, engine, battery, tyre,
brakes, plumbing, wiring, heating, roof, paint, furniture, lighting, wedding, parenting,
children, coffee, wine, beer, food, restaurant, fruit, fish, water, steel, plastic, wood,
machine learning, artificial intelligence, robotics, algorithm, optimization, statistics,
probability, simulation, control, scheduling, internet, social media, mobile, open source, data,
cryptocurrency, grammar, translation, language, temperature, safety, maintenance, repair,
cleaning, printing, welding, sewing, camping, running, China, France, Texas, London, Google,
NASA, United Nations, credit card, public transport, human rights, real estate, neural networks,
user experience, customer service, supply chain, gene expression, power supply
"""
NO_SUBJECT, SUBJECT = (" ".join(text.split()).split(", ") for text in (_NO_SUBJECT, _SUBJECT))
