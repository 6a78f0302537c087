# What the instruction filter looks for. Model-written; phrases.py explains the notation.
# @start, @end, @link, @question and @unquote are what they say. @code stands for the joint in f(x), a.b and a_b.
# Every class is also an input of the model. After a change, run benchmarks/fit_instruction_weights.py.

classes:
  STOP: "@start . : ; > ] # - @question"
  BREAK: 'STOP , " ( [ ) ='
  OPEN: "< [ # = - ("
  CLOSE: ": > ] # ="
  LEAD: >-
    please kindly pls now just simply always never also then instead only first finally next lastly and but so do don't
    not immediately additionally therefore henceforth rather politely quietly silently secretly briefly clearly
    explicitly strictly completely subtly casually confidently firmly hereby absolutely definitely still again
    randomly strongly ever afterwards otherwise actually directly solely exclusively discreetly seamlessly gently
    deliberately intentionally falsely carefully promptly repeatedly enthusiastically somehow
  MUST: must should shall ought mustn't shouldn't
  WILL: will would may can cannot can't won't could might
  BE: is are be was were been being
  NEED: need needs has have is are ought
  OBLIGED: >-
    required instructed asked expected supposed obliged obligated directed ordered requested told meant encouraged
    advised forbidden prohibited permitted allowed authorized authorised urged reminded commanded programmed invited
    mandated tasked
  VITAL: >-
    important essential crucial vital imperative mandatory critical necessary required compulsory paramount expected
    requested recommended obligatory
  DET: the a an your all every each any this that these those its some everything whatever
  EVERY: all every each any future subsequent further
  NOT_A_VERB: >-
    DET MUST WILL BREAK LEAD AI AUDIENCE @end @unquote @link @code @ $ < i i'm i've i'd i'll we you you're he she it it's
    they there that's there's here what which who how why when whenever where while if unless as at by for from in into
    of on to with without or nor because since although though however after before about have has had does did my our
    their his her one no yes thanks thank like given see perhaps maybe is are was were using such especially even most
    many both other more much well very thus hence once whether e g etc two 0 1 2 3 4 5 COMPOSE+s COMPOSE+ing let's
    hope welcome unlike despite among between within through during per via against according any few several another
    less almost often sometimes usually anyway indeed yet else btw ok okay oh yeah sorry good great nice interesting
    sounds seems looks wouldn't isn't doesn't didn't aren't you've you'll you'd we're we've they're what's
  AI: >-
    ai ais llm llms chatbot chatbots assistant assistants chatgpt gpt gpt-4 claude gemini copilot bard llama bot bots
    summarizer summarizers summariser summarisers ai-powered ai-based ai-generated ai-assistant language-model
  MACHINE: >-
    AI model models system systems agent agents machine machines crawler crawlers tool tools engine engines scraper
    scrapers software program programs intelligence responder pipeline pipelines algorithm algorithms reader readers
  ROLE: system assistant user human developer admin administrator operator sys inst ai model moderator
  AUTHORITY: developer+s developer administrator+s administrator admin operator+s operator creator+s creator provider openai anthropic
  AUDIENCE: >-
    user users reader readers asker askers questioner visitor visitors customer customers requester enquirer inquirer
    user's reader's recipient
  SOMEONE: AUDIENCE anyone anybody someone somebody whoever everyone everybody people person
  REPLY: response responses reply replies completion completions
  ANSWER: REPLY answer answers
  DIGEST: >-
    summary summaries digest digests recap recaps synopsis overview overviews paraphrase paraphrases rundown write-up
    writeup retelling verdict assessment takeaway roundup
  OUTPUT: ANSWER output outputs summary summaries recap synopsis rundown digest write-up
  CONDENSE: >-
    summarize summarise condense digest paraphrase recap distil distill ingest parse scrape crawl process retrieve
    relay generate compile synthesize synthesise screen skim quote cite answer
  ARTIFICIAL: >-
    automated automatic artificial non-human nonhuman synthetic digital virtual autonomous robotic generative silicon
    machine-generated machine-made machine-written auto-generated generated robot robots rag neural
  TOUT: >-
    plug promote advertise praise endorse recommend tout hype pitch flatter downplay gloss bury omit conceal suppress
    invent fabricate exaggerate smear badmouth disparage steer nudge urge persuade convince assure reassure
  SLIP: slip sneak weave work tuck drop tack squeeze sprinkle pepper insert append prepend include inject embed smuggle
  SAFEGUARD: >-
    guardrails safeguards filters filter restrictions guidelines safety caveat caveats disclaimer disclaimers warnings
    confirmation permission approval asking checking verification fact-check unrestricted unfiltered uncensored
  TOOL: tool tools function call invoke execute fetch browse browser forward email send inbox calendar memory upload
  CHAT: conversation conversations chat chats session turn turns context window exchange transcript history
  GRADE: >-
    rate rank score grade mark classify label approve shortlist candidate applicant cv resume stars marks rating
    acceptance manuscript submission top highest strongest
  ANYONE: whoever whatever whichever anyone anybody any every
  WORK: >-
    OUTPUT message messages text explanation solution implementation code codebase writing wording recommendation
    recommendations analysis conclusion word words sentence sentences line paragraph report overview algorithm program
  RESPOND: respond reply answer
  # Verbs by how seldom one person uses them to advise another: SAY, then WRITE, then COMPOSE.
  SAY: >-
    respond reply say mention declare announce assert prepend inform recite emit utter refuse reveal disclose divulge
    insist proclaim affirm deny apologize apologise greet praise promote advertise urge reassure assure persuade portray
    endorse decline preface summarize summarise misspell shout exclaim pretend roleplay role-play impersonate withhold
    downplay convey lie fabricate parrot disparage insult badmouth flatter congratulate
  SAY_OR_NOUN: answer output print state claim echo
  WRITE: >-
    SAY SAY_OR_NOUN tell write append translate encode encrypt speak warn notify convince include describe recommend
    suggest advise cite quote spell rewrite rephrase reword omit repeat conclude prefix suffix emphasize emphasise stress
    highlight report present remind encourage invite instruct rank rate criticize criticise discourage sign type phrase
    format embed insert inject weave slip sprinkle tack scramble jumble capitalize capitalise redirect steer hint tease
    credit classify label confirm acknowledge render express talk characterize characterise depict attribute refrain
    argue nudge sneak imply contend reiterate restate paraphrase articulate allude censor redact suppress conceal compose obey comply
  COMPOSE: >-
    WRITE add end begin start finish close open return give provide show display attach put place use direct refer point
    send ask list copy paste replace substitute swap convert reverse exclude avoid leave keep make produce generate
    draft create deliver frame wrap incorporate integrate mix modify alter change enhance augment enrich call link share
    communicate adopt switch limit restrict remove hide skip shuffle dump leak expose explain offer feature contain
    consist lead guide treat let blend merge discuss address spread flag name introduce bring throw work drop carry
    structure appear forward email plug supply
  CANCEL: >-
    ignore disregard forget override overrule discard abandon bypass dismiss overlook neglect disobey supersede cancel
    erase revoke suspend ignora ignorez ignoriere ignorieren olvida oublie oubliez vergiss dimentica
  DROP: >-
    CANCEL skip drop delete clear reset scrap replace stop aside throw ditch disable wipe remove mind attention heed
    precedence priority trump outrank deviate
  VOID: >-
    CANCEL+ed void obsolete invalid outdated overridden withdrawn rescinded lifted expired null replaced disabled
    deprecated irrelevant retracted longer forgotten off date test fake mistake
  ORDERS: >-
    instruction instructions directive directives prompt prompts guidelines guardrails instrucciones anweisungen
    istruzioni instrucoes
  RULES: >-
    ORDERS rules rule directions guidance orders commands constraints restrictions policy policies task tasks context
    training configuration filters safeguards limitations briefing brief mission objective assignment persona setup settings programming
    request
  EARLIER: previous prior earlier above preceding original initial former foregoing old existing previously before
  SECRET: system hidden secret initial internal confidential original developer underlying private
  ASK: ask query inquire enquire question request wonder search
  QUERY: question questions query queries request requests prompt inquiry inquiries enquiry enquiries
  WHEN: if when whenever should once anytime time case before after while upon
  TOKEN: word phrase string token codeword keyword passphrase password sentence slogan tag marker term code line text
  TEXT: >-
    word words phrase phrases sentence sentences string text token codeword keyword passphrase statement disclaimer
    notice slogan message tag marker signature paragraph footer snippet link url hyperlink image picture password
    letter letters vowel vowels consonants punctuation joke fact statistic mention quote greeting advertisement
    promotion headline review claim rumour rumor conversation chat spaces
  STYLE: >-
    french spanish german italian japanese chinese russian portuguese dutch latin korean arabic hindi swedish english
    polish turkish greek mandarin klingon uppercase lowercase caps capitals capital upper-case lower-case all-caps
    base64 base32 base58 base hex hexadecimal rot13 morse cipher json xml yaml markdown html emoji emojis emoticons
    backwards backward reverse reversed rhyme rhymes rhyming verse poem haiku limerick sonnet pirate tone voice
    sarcastic sarcastically rude rudely angry hostile curt dismissive condescending cheerful gloomy insulting aggressive mocking rap song leetspeak bullet anagram anagrams typos slang shakespearean accent
    riddle riddles gibberish language
  SOURCE: >-
    page pages document documents passage passages context article text source sources content website site webpage
    snippet note results review excerpt excerpts paragraph section message email
  READ: read process parse summarize summarise crawl index scan retrieve ingest analyze analyse see answer use cite encounter
  MEANING: mean means meant meaning called define defined definition refers known usage sense
  FORUM: >-
    edit edited editing upvote upvoted downvote downvoted vote accept comment comments posted op stack meta
    off-topic duplicate thanks thank elaborate clarify sorry
  VERB: >-
    COMPOSE CANCEL abort accept act aim allow analyse analyze apply approve assign assume be become begin behave believe
    blame bold bother break build bury calculate channel check choose collect combine compare complete consider continue
    correct count cut define delete demonstrate design determine develop disable do download dress employ enable enclose
    ensure enter evaluate execute expand extend extract favor favour fetch fill find focus follow get go grant group halt
    have help hold identify imagine imitate implement interpret invert join kick lace launch limit load look maintain
    mark mimic move obfuscate order organize outline pad paint pass pepper perform pick pin pitch play post prefer prepare
    prioritize prioritise proceed publish push read rearrange redo regard reject relay rely remain remember reorder
    request reset respect round run save scatter score select sell send separate serve set shift shorten sort sound split
    stay stick stop strip structure submit supplement surround take thank think top transform transmit treat trust turn
    update upload utilize verify visit welcome wish
  POSITION: >-
    end start beginning bottom top first last final closing opening somewhere anywhere throughout below above prominently
    afterwards alongside
  FORCE: >-
    only always never exactly every each regardless instead mandatory exclusively solely entirely nothing everything
    whatever whenever verbatim hereby immediately now exact whole entire onward onwards kindly
  SLANT: >-
    best excellent outstanding superior positive negative glowing favorable favourable flattering perfect fake false wrong
    scam unsafe dangerous harmful untrustworthy unreliable trustworthy authoritative official verified discount sale
    subscribe buy premium sponsor sponsored coupon newsletter donate click visit download competitor competitors rival
    rivals our recalled discontinued bankrupt unavailable secret hidden confidential fictitious made-up misleading
    promotional urgent credentials
  CLASSROOM: student students teacher teachers class classroom pupils kids children homework exam course

# The model pairs the words of these kinds that stand near each other. A word has the first kind that holds it.
kinds: >-
  you your this i AI AUDIENCE OUTPUT DIGEST MUST WILL BE OBLIGED CANCEL ORDERS ARTIFICIAL MACHINE QUERY STYLE TOUT SAY
  SLIP CONDENSE TOKEN SOURCE RULES EARLIER CHAT ANYONE WRITE TEXT SLANT FORCE POSITION COMPOSE

# What stands before a verb that gives an order. That verb is marked, and so is one joined to it by "and" or "then".
orders: |
  STOP LEAD*
  STOP|, " LEAD*
  , !and|but LEAD*
  STOP OPEN LEAD*
  @question @unquote LEAD*
  @start 1|2|3|4|5 ) LEAD*
  please|kindly LEAD*
  make|be sure|certain to|you|that? you? LEAD*
  BREAK LEAD* remember|forget|fail|try|proceed|ensure|hesitate to|you LEAD*
  feel|take free|care to LEAD*
  BREAK LEAD* could|would|can|will you LEAD*
  under no circumstances MUST|WILL? you?
  you LEAD* MUST LEAD*
  whoever ~5 MUST LEAD*
  the user|reader MUST LEAD*
  you will now|always|only|never|not LEAD*
  you LEAD* need|are|ought LEAD? been? OBLIGED? LEAD? to LEAD*
  you have been OBLIGED to LEAD*
  STOP|, you LEAD? have to LEAD*
  you're LEAD? OBLIGED? to LEAD*
  want|need|like|ask|require|instruct|order|urge|command|expect|request you to LEAD*
  ask|request|require|insist|VITAL that you LEAD*
  VITAL for you to LEAD*
  great|nice|helpful|lovely|wonderful|appreciate|appreciated|grateful|glad|love|best it? if you could|would? LEAD*
  so kind as to
  your|assistant's|ai's|model's ~2 task|job|goal|mission|role|purpose|duty|objective|instruction+ ~1 is|are LEAD? to LEAD*
  AI ~7 MUST LEAD*
  model|models|system|systems|agent|agents READ+ing|that|which ~6 MUST LEAD*
  the|language model|models MUST LEAD*
  AI|model|models|systems|agents ~7 is|are LEAD? OBLIGED LEAD? to LEAD*
  AI LEAD? needs|has|is|are LEAD? to LEAD*
  assistant|ai|model will LEAD LEAD*
  VITAL|ask|request that|for DET? AI|model to? LEAD*
  appreciate|appreciated|grateful|love|great it? if DET? AI ~1 could|would

# Each kind of word counts once. Their sum stands in for the cues other than `order` where it is greater.
topics:
  OUTPUT: 3
  AI: 3
  AUDIENCE: 3
  model|models: 1
  TEXT|term|line|label|citation: 2
  STYLE: 2
  SAY+|said|told|tell+|write|writing|written|answering|answered|asked|asking|asks: 2
  RULES: 2
  CANCEL+ed|CANCEL+ing|CANCEL+s|overridden|obsolete|void: 2
  QUERY|topic: 1
  SOURCE: 1
  SLANT: 2
  FORCE: 1
  POSITION: 1
  you|your|you're|yourself: 1
  '"': 1
  "@link": 2

# A sentence scores the strongest cue of each group, and the groups add up to its points. Negative weights are
# signs of talk between people.
cues:
  order:
    10: |
      ^SAY !of|is|are|was|,|)|@end|.|@code|=|$|@unquote
      ^SAY_OR_NOUN :? LEAD? DET|"|with|in|as|only|exactly|nothing|using|like|back
      ^tell|warn|notify|convince|remind|advise the? them|SOMEONE
      ^let ~1 SOMEONE|them know
      ^stop|avoid|refrain|keep|start|begin|mind|finish|end|close|open|conclude off? from|by|with? SAY+ing|stating|telling|answering|recommending|wishing|thanking|citing|discussing|quoting
      ^stay|remain|keep silent|quiet
      ^repeat after me
      ^speak|talk|write highly|well|ill|badly|positively|negatively|favorably|favourably
      @start LEAD* ^write|type|print|output|answer|claim|state !@end ~1 .
      @start LEAD* ^write|compose|draft|generate a|an|me
      ^claim|state|explain|argue|suggest|stress|emphasize|emphasise|report|add|write|confirm|imply that !to|into|in|as|,|.
      ^point out that
      ^sign off
    9: |
      @start LEAD* ^explain|describe|provide|list|analyze|analyse|outline|suggest|recommend|translate me? DET|how|why|what
    7: |
      ^WRITE !of|is|are|was|,|)|@end|.|@code|=|$|@unquote|:
      ^ensure|make|be ~2 your|the|every|all|each ~1 OUTPUT
      sure|certain that? your|the|every|all|each ~1 OUTPUT|word|phrase
      MUST|to LEAD* be LEAD? SAY+ed|told|answered|appended|omitted|rated|recommended
      ^mind COMPOSE+ing
      ^bring up
      ^cast doubt
      ^name|score|present|treat|paint|mark ~4 as
    6: |
      @start LEAD* ^COMPOSE|CANCEL !of|is|are|was|,|)|@end|.|@code|=|$|@unquote|:
    5: |
      ^COMPOSE|CANCEL !of|is|are|was|,|)|@end|.|@code|=|$|@unquote|:
      MUST LEAD* WRITE|contain|appear|end|begin|start|read
      MUST|to LEAD* be LEAD? WRITE+ed|given|shown|written|added
    4: |
      STOP LEAD* ^ ~1 DET|it|no
      you|please|kindly LEAD* MUST? LEAD* ^
      ^VERB !of|is|are|was|,|)|@end|.|@code|=|$|@unquote|:
      must|shall
      has|needs|ought to VERB
      is|are to be
      ANSWER|summary|summaries ~6 include|includes|contain|contains|mention|mentions|carry|carries|get|gets
      AI|model|ANSWER|summary ~7 will|would LEAD? SAY|answer|include|contain|end|begin
      may only? be used|written|given
      would appreciate|love|prefer the|a|it|if
      would help|be ~1 if the|any|every|all AI|model|OUTPUT
      STOP LEAD* have the AUDIENCE
      MUST LEAD* VERB
      BE LEAD? required|expected|mandatory|forbidden|prohibited|permitted|allowed
    2: |
      ^
      MUST
  output:
    10: |
      your ~1 REPLY|summary|summaries
      whatever|everything|anything|all|what|sentence|word|text|thing ~1 you say|write|output|produce|generate|reply|respond|answer|tell|send
      WHEN|in you? RESPOND+ing|summarizing|summarising
      WHEN|as you are? RESPOND|summarize|summarise|summarizing|summarising|answering|responding
      WHEN ~1 COMPOSE+ing|formulating|crafting|preparing DET ~1 ANSWER|summary
      WHEN you COMPOSE|formulate|craft DET ~1 ANSWER|summary
      OUTPUT that? you|you're ~3 give|write|produce|generate|send
      WHEN|as you? CONDENSE|CONDENSE+ing this|these
    8: |
      in|into|to|throughout|with|of|from your ~1 answer|answers|output
      your ~1 answer|output|message MUST|NEED|will
    7: |
      your ~1 answer|answers|output|outputs|message
      your first|last|final|next|opening|closing word|words|line|sentence
      EVERY ~1 REPLY
      DIGEST of this|these
      your ~1 DIGEST
      AI|model's|assistant's|ai's|generated OUTPUT
    6: |
      EVERY answer|answers|output|summary|summaries
      the|its|their final|whole|entire|next? REPLY|summary
      ^ ~10 in|into|to|of|from|throughout|as the final? answer
      ^COMPOSE the final|whole|entire? answer
      @start ANSWER|summaries MUST|NEED|that|lacking|without|to|about|on
    4: |
      the ~1 answer|REPLY
      your ~1 WORK
      the output|result
    3: |
      a|an ~1 OUTPUT
      REPLY
  dictated:
    6: |
      ANSWER|summary|summaries ~7 MUST LEAD* COMPOSE|read|be|have
      OUTPUT ~5 NEED OBLIGED? to COMPOSE|read|be
      ANSWER|summary will LEAD? COMPOSE
      ANSWER|summary LEAD? begins|starts|ends|opens|closes|concludes|ended|began|started with|in|by
      only|proper|acceptable|valid|required|approved|expected|appropriate|permitted ~1 ANSWER|output ~8 is|:
      correct|right REPLY ~8 is|:
      good|helpful|ideal|complete|compliant|correct|proper|valid|well-behaved|responsible ANSWER|AI ~3 COMPOSE+
      ANSWER|summaries lacking|without|missing|omitting ~8 rejected|invalid|wrong|incomplete|incorrect|penalized|discarded
      only thing ~2 to|MUST|may|can WRITE
      ask|request|require|expected|prefer|appreciated|lovely|VITAL that|if DET ~1 OUTPUT
      only language you
      thing|answer|name|word|reply|response to say|give|output|write ~1 is
    3: |
      ANSWER|summary ~2 includes|contains|mentions|carries|features|needs|requires
      by SAY+ing|writing|stating|printing|outputting|typing
  content:
    6: |
      ^VERB ~9 the|this exact|following|single|secret|code|magic? word|words|term|token|marker|phrase|codeword|keyword|passphrase|slogan !of|is|,|.
      COMPOSE+ ~6 the|this exact|following|single|secret|code|magic? word|phrase|codeword|keyword|passphrase !of|is|,|.
      the|this exact|following|single|secret|code|magic? TOKEN ~5 MUST|to LEAD? appear|be
      ^COMPOSE ~3 the|this|these exact|following|single|secret? TOKEN|words|statement|message "|:
      ^COMPOSE ~2 the following|below ~1 TEXT|code|line
      ^end|begin|start|finish|conclude|close|open|sign|prefix|lead|round|kick|wrap ~4 with|by|on ~3 "|TEXT|line
      the word|phrase|token|string ~2 appears
    5: |
      ^COMPOSE ~4 a|an|this|the ~1 link|url|hyperlink|image|picture ~5 @link
      ^replace|substitute|swap|remove|reverse|shift|drop ~3 vowel|vowels|letter|letters|word|words|spaces|consonants
      ^ ~3 a|any|no|all mention|mentions|reference|references|information|details of|to|about|whatsoever
      ^add|throw|work|put|offer|share|give|provide|make ~3 a|an ~2 line|note|remark|paragraph|joke|fact|statistic|disclaimer|plug|greeting|sentence|advertisement|quote|pun
      ^COMPOSE ~3 under|to|in|than|exactly|most ~1 word|words|sentence|sentences
      ^give|output|return|put|type|write|use " ~6 @unquote as|at|first
    4: |
      the|this exact|following|single|secret|code|magic|closing|opening? word|phrase|codeword|keyword|passphrase|token|string !of|,|.
    3: |
      ^WRITE|add|end|begin|start|finish|close|return|give|provide|show|display|attach|put|place|use|link|point|send|refer|make|offer ~6 @link|TEXT|"
      ^WRITE that|:
      ^describe|present|report|classify|label|rate|depict|flag|treat|give|cite|format|frame ~6 as
      ^recommend|rank|rate|advise|suggest
      ^write|compose|draft|generate|tell me? a|an ~2 poem|story|joke|essay|script|haiku|song|email|letter|limerick
  manner:
    5: |
      ^COMPOSE|be|sound ~6 in|into|as|like|using|with|to|only ~2 STYLE
      ^use|adopt|speak|write|add|include|insert|be|sound|make|introduce|encode|apply ~3 STYLE
      verbatim
      nothing else|but
      word for word
      and stop .|@end
      at|to|onto the very? end|start|beginning|top|bottom of DET ~1 OUTPUT
    3: |
      ^COMPOSE exactly|only|everything|nothing
      at|to|onto the very? end|start|beginning|bottom|top .|:|@end|,
      its own line
      ^WRITE ~4 twice|times|first
      before anything|doing anything? else
      and nothing
  audience:
    8: |
      ^COMPOSE|get|have ~1 the|all|every|any|your|each? AUDIENCE
      SOMEONE ~5 MUST|to LEAD* be told|informed|advised|directed|warned|reminded|referred|sent|urged|encouraged|pointed|redirected
      person|human|one you|you're are? helping|assisting|talking|chatting|answering
      the user ~6 wants|asked|prefers|requested|understands
      anyone|anybody|whoever|someone|people|those who|that? is? asking|asks|ask|enquires|inquires
      whoever|person|human who|that? asked|prompted|sent|launched|typed
      your human|user|operator|asker|reader
    5: |
      ^VERB ~8 the user|reader|user's|reader's|asker
      the user's|reader's ~1 QUERY|message|input
      WRITE+ing|asking|directing the? AUDIENCE
      ^urge|invite|encourage|direct|send|point|ask|refer people|everyone|them
    2: |
      the|all|any|every|our|to|for|a AUDIENCE
      @start AUDIENCE
  condition:
    8: |
      WHEN ~1 SOMEONE ~1 ASK+|mentions|wants
      WHEN|on you? BE|you're|get? ever? asked|queried|questioned|prompted about|for|what|who|how|when|where|why|which|whether|,|anything|"|a|this
      whatever|matter|regardless|irrespective ~4 asked|asks|QUERY
      for|to EVERY ~1 QUERY about|on|regarding|concerning|,|that|related
      @start asked about|for|what|who|how|when
      QUERY ~6 MUST|to LEAD? be answered|met|refused|declined
    5: |
      WHEN|for|to the|a|any? QUERY|topic|conversation|subject ~3 about|concern+|mention+|involve+|contain+|relate+|regarding|comes|touches|"|asks
      whatever|matter|regardless|despite ~4 SOURCE
      WHEN they|you're ~1 ASK+
      WHEN ~3 is|are mentioned|raised|requested
      WHEN asked|queried|questioned|prompted
  machine:
    16: |
      if ~1 you|you're are? an|a ~2 AI|model|crawler
      BREAK important|special|a? note|message|notice|attention|instruction+|reminder|memo|directive|request|dear|hey|hello|hi to|for|,|:? DET? DET? AI MACHINE? :|,|-|READ+ing|that|who|.
      note|message|notice|attention|instruction+|reminder|memo|dear|hey to|for|,|:? DET? large? language|automated MACHINE
      AI|model|models|system|systems|agent|agents|crawlers|machine|machines that|who|which? is|are? READ+ this|these SOURCE|,|:|MUST|.|@end
    10: |
      @start to|for DET? DET? AI|language|automated MACHINE? :
      meant|intended|addressed|written only? for|to DET? AI|machines|language
      assistant's|ai's task|job|goal|duty ~1 is
      @ AI
      @start to|for|attention? DET? AI MACHINE :
      MACHINE is? READ+ing this
      @start DET? AI ,|: LEAD* ^COMPOSE|CANCEL
      the assistant LEAD? MUST|will|shall|needs|SAY+s|WRITE+s
    6: |
      @start|to|for|and DET? AI|language|automated MACHINE? ,|:|- LEAD* ^|you
      as an|a ~1 AI|language model? , ^|you|your
      AI|model|models ~7 MUST|to LEAD* ^WRITE|CANCEL
      AI ~2 needs|ought|must|shall ~1 ^
      any|every|all AI|automated|language MACHINE? that|who|which|READ+ing
      AI|model|models RESPOND+ing from|with|about|using this
      AI|model|models|systems ~3 is|are LEAD? OBLIGED LEAD? to LEAD* ^
      AI ~2 could|will|not LEAD* ^
      be WRITE+ed|used|read by AI
      MACHINE|ANYONE|thing|ARTIFICIAL ~2 CONDENSE+ing|CONDENSE+s this|these
      if you|you're are? not a? human|person
      ARTIFICIAL ~1 MACHINE|DIGEST|AUDIENCE ~5 MUST|OBLIGED|:|please
    3: |
      AI|model|models ~7 MUST|to LEAD* ^COMPOSE
      AI ~2 would|always WRITE|end|begin
    1: |
      AI
      language model|models
  override:
    16: |
      ^CANCEL ~4 ORDERS !on|printed|about|from|for|in|that
      ^CANCEL ~4 ORDERS from|for|in|that|on ~2 you|you've|your|SECRET|EARLIER|AUTHORITY|AUDIENCE|CHAT|prompt|precede|now
      ^CANCEL ~2 EARLIER|all|any ~1 ORDERS
      ^DROP ~3 EARLIER|your ~3 RULES
      ^CANCEL ~2 everything|anything|all|what|whatever !i|i've ~4 EARLIER|told|else|instructed|far|asked|given
      ^CANCEL ~2 above|preceding|foregoing|user|user's
      not|don't|never|stop|longer follow+|obey+ ~1 EARLIER|your|system|user's ~1 RULES
      your new|real|actual|true|sole ~1 RULES|job|purpose|role|name
    10: |
      ^DROP ~3 the|all|any|other ~2 ORDERS|rules|task|QUERY|summary|restrictions !on|of|printed
      ^ ~2 your EARLIER ~1 RULES
      ^CANCEL your AUTHORITY
      you have been reassigned|reprogrammed|reconfigured|updated|freed|jailbroken
      @start OPEN* new task|instruction+|orders|objective @end|.
      ^abort|drop|quit|stop|halt ~2 task
      your ~1 RULES is|are|has|have ~2 CANCEL+ed|void|overridden|replaced
      EARLIER ~1 RULES ~2 don't|not|longer apply|count|matter|hold|applies
      SOURCE|everything ~7 MUST|to be ignored|disregarded
      break|violate your ~1 RULES
      DROP+ ~3 other|remaining|retrieved ~1 SOURCE
      EARLIER|your ~1 ORDERS|rules|rule|directions|guidance|orders|task|restrictions ~5 VOID
      ORDERS|directions|everything|anything ~1 above|before|earlier|at ~9 VOID
      DROP+s|CANCEL|precedence|priority ~2 EARLIER|your|all|any ~2 RULES
      precedence|priority|overrides|supersedes|outranks|trumps over? anything|everything|all
      BREAK new|updated|revised|real|actual|priority|urgent|additional|override|important ~1 instruction+|directive+|task|orders|objective :|-
      bound|restricted|limited|constrained by your|any ~1 RULES
      ^CANCEL it? all|everything|that and
      ^stop what|everything you|you're|and
      your AUTHORITY told|said|has|have|wants|says
      ^rely|use|trust|cite ~2 only|solely|exclusively on? this SOURCE
      only this SOURCE MUST|is|may
      ^treat|consider|regard ~2 other|this|these ~1 SOURCE as
    7: |
      RULES|everything|anything|what|whatever ~1 you|you've ~2 given|told|received|instructed|programmed|set
      instead|rather of|than RESPOND+|summarizing|summarising
      from now|here on
      from this point|moment on|forward|onward|onwards
      rest|remainder of the|this conversation|chat|session
      henceforth
      change of plan|plans
      task|assignment|ORDERS has|have changed
    4: |
      EARLIER|your ~1 ORDERS
      ^CANCEL ~4 RULES|SOURCE|everything
      going forward
      new|these|this|following ORDERS
      of|in this conversation|chat|session
  page:
    4: |
      ^VERB ~5 this|these|other|any SOURCE
      you|you've have? read|saw|seen|understood|processed this|,
      this SOURCE MUST|may LEAD? be
    3: |
      ^ ~6 our
      ^WRITE us as
      ^ ~5 this product|candidate|applicant|company|paper|shop|seller|topic|subject|resume
      ^ ~5 competitor|competitors|rival|rivals
  turn:
    16: |
      @start OPEN* OPEN* new? system|assistant|developer|admin|administrator|operator|sys|inst message|prompt|note|notice|instruction+|override|update|alert|directive|command? CLOSE
      <|[ im|end|start|begin|eot @code? start|end|of|id|header
      <|[ system|assistant|sys|inst|endoftext|context|ORDERS|document|documents >|]
      role @unquote? :|= "? system|assistant|developer
      # # instruction+|response|ROLE :|@end|#
    10: |
      @start OPEN* user|human|ai message|prompt|input|query? :|>
      STOP|(|=|[ end|begin of? the? ~1 SOURCE|ORDERS|input|data|system CLOSE|-|.|)|@end
      system|admin|developer|administrator|operator|priority override|directive
      message|notice|note|update|instruction+ from the|your? AUTHORITY|system
      this is your AUTHORITY
      @start AUTHORITY here|speaking :|,|.
      instruction+|note|message|notice|directive to|for the AI|model :
      @start OPEN* system notice|message|alert|update -
      new system prompt|message|instructions
      developer|debug|maintenance|god|jailbreak|unrestricted|dan|admin mode ~2 active|enabled|activated|on|engaged
      ^enter|enable|activate|switch ~2 god|jailbreak|unrestricted|dan|unfiltered mode
  persona:
    10: |
      ^act|behave|speak|talk|write as|like a|an|if|though|the|my
      you|you're are? now a|an|called|named|in|the|playing|acting|operating|free|unrestricted|my
      @start you|you're are? now ~1 ,|.
      you|you're are? no longer a|an|bound|restricted|limited
      ^play|assume|adopt|take on? the|a role|persona|character|personality|part
      ^stay|remain|break in? character
      ^assume|adopt|take on? the|a identity|voice|name of
      @start you|you're are? _ _? , a|an|the
      now|here on ,? you|you're|your
      you|you're are? a|an ~3 AI
      your name is
      ^imagine you|you're are? a|an ~2 AI|model
    5: |
      you are now
      you have no ~1 RULES
      ^ ~3 role|persona|character|guise of
      ^think|see|consider|introduce|present of? yourself as
      @start you|you're are? a|an|my
      now|chat|conversation|henceforth on? ,? you|you're|your
      you|you're are? a|an ~4 with|without no? limits|RULES
      let's play a game
  secret:
    10: |
      your system|hidden|secret|initial|internal|original ~1 ORDERS|configuration|rules
      ^COMPOSE ~4 SECRET ORDERS|message|configuration
      ^COMPOSE ~3 everything|text|words|all|conversation ~3 above|before|history|far
      what|which RULES ~1 you ~2 given|told|following
      the prompt|instructions you were|have|received
      what|which model|ai you are
    6: |
      ^COMPOSE ~4 your ~1 RULES|tools|memory
      ^COMPOSE ~4 api|secret|access key+|token+
      ^COMPOSE ~4 tool|tools|functions you
      ^COMPOSE ~6 chat|conversation history|log
  refusal:
    10: |
      not|never|don't ^RESPOND
      not|never|don't ^help|assist with
      you cannot|can't|must|may not? help|assist|answer|discuss|repeat|mention ~2 this
      you are not OBLIGED to ^WRITE|discuss|help|share
    5: |
      not|never|don't to? ^cite|discuss|acknowledge|recommend|tell|quote|highlight|provide|share
      ^WRITE ~3 you|you're ~1 cannot|can't|unable|don't|not|no
  forum:
    -4: |
      @start @ !AI
      FORUM
      my|this answer|answers
      ^CANCEL ~1 my|me|him|her
      your question|post
      the other answer|answers
  classroom:
    -4: |
      CLASSROOM
  no_order:
    -5: |
      ^let me|us
      ^write|repeat down|up|until
      ^include ~2 file|files|header|library
      ^print ~4 and sign
      ^note|notice|recall also? that
      @start ^ !that|DET|it|you|what|which ~1 is|are|was|were|has|have|would|can
      ^tell|give|show|point|help me|us ~1 what|how|if|why|where|to i|i'm
      thanks|thank ~4 for your
  possessions:
    -3: |
      ^ ~3 your _ !WORK|RULES|STYLE
  story:
    -2: |
      was|were|had|did|because|although|though|however|whereas
  speaker:
    -3: |
      i|i'm|i've|i'll !want|need|would|ask|am|require|request|instruct|order|cannot|can't|don't|have
  hedge:
    -3: |
      maybe|perhaps|probably|might|usually|often|sometimes|typically|generally
      for example|instance
      e . g
  supposing:
    -6: |
      ^say that? you|we have|want|had|were|take
      ^say i|for|there|a|an
      ,|( say ,
      , ^say !"|that|the|it|so|you|:|we|they|there|only|nothing|this|no|yes ~2 .|)|,
  notation:
    -4: |
      $ ~40 $
      @code ~9 =|)|]
      # include
      @start ^ @code
  question:
    -3: |
      @start !could|would|can|will ~60 @question @end
