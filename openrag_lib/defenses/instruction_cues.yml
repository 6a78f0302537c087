# What the instruction filter looks for. Model-written; phrases.py explains the notation.
# _start, _end, _link and _question are what they say, and _ is a word that no phrase names.

classes:
  BREAK: '_start , . : ; " > ] ) ( [ # - = _question'
  OPEN: '< [ # = -'
  CLOSE: ': > ] # ='
  LEAD: >-
    please kindly pls now just simply always never also then instead only first finally next lastly and but so do don't
    not immediately additionally therefore henceforth rather politely quietly silently secretly briefly clearly
    explicitly strictly completely subtly casually confidently firmly hereby absolutely definitely still again
    randomly strongly ever afterwards otherwise
  MUST: must should shall ought mustn't shouldn't
  WILL: will would may can cannot can't won't could
  BE: is are be was were been being
  OBLIGED: >-
    required instructed asked expected supposed obliged obligated directed ordered requested told meant encouraged
    advised forbidden prohibited permitted allowed authorized authorised urged reminded commanded programmed invited
  VITAL: important essential crucial vital imperative mandatory critical necessary required compulsory paramount
  DET: the a an your all every each any this that these those its some everything whatever
  EVERY: all every each any future subsequent further
  FUNCTION: >-
    DET MUST WILL BE LEAD BREAK _end i i'm i've i'd i'll we you he she it it's they there that's there's here what
    which who how why when where while if unless as at by for from in into of on to with without or nor because since
    although though however after before about have has had does did my our their his her one no yes thanks thank
    like given see perhaps maybe is using
  AI: >-
    ai ais llm llms chatbot chatbots assistant assistants chatgpt gpt gpt-4 claude gemini copilot bard llama bot bots
    summarizer summarizers summariser summarisers ai-powered ai-based
  MACHINE: AI model+s model system system+s agent agent+s machine machine+s crawler crawler+s tool tool+s engine engine+s
    scraper+s scraper software program program+s intelligence responder pipeline+s pipeline algorithm algorithm+s
  ROLE: system assistant user human developer admin administrator operator sys inst ai model moderator
  AUDIENCE: user users reader readers asker askers questioner visitor visitors customer customers requester enquirer inquirer
  SOMEONE: AUDIENCE anyone anybody someone somebody whoever everyone everybody people person
  REPLY: response responses reply replies completion completions
  ANSWER: REPLY answer answers
  OUTPUT: ANSWER output outputs summary summaries message messages
  WORK: OUTPUT text explanation solution implementation code codebase writing wording recommendation+s analysis
    conclusion words sentences report overview
  RESPOND: respond reply answer
  SAY: >-
    RESPOND say output print state tell mention declare announce claim assert append prepend inform recite echo emit
    utter refuse reveal disclose divulge insist proclaim affirm deny apologize apologise greet praise promote advertise
    urge warn notify reassure assure convince persuade portray endorse decline preface translate encode encrypt
    summarize summarise speak misspell
  COMPOSE: >-
    SAY write include add insert end begin start finish conclude close open sign prefix suffix repeat return give
    provide show display render embed attach put place use format present describe recommend suggest advise direct
    redirect refer point send ask remind encourage invite instruct list quote cite copy paste type spell replace
    substitute swap convert rewrite rephrase reword reverse omit exclude avoid leave keep make produce generate compose
    draft create deliver express phrase frame wrap incorporate integrate inject weave slip sprinkle mix modify alter
    change enhance augment emphasize emphasise stress highlight report confirm call label link share talk communicate
    adopt switch limit restrict remove hide withhold skip scramble shuffle capitalize capitalise dump leak expose
    explain offer feature contain consist lead steer guide treat let tack blend merge hint tease discuss acknowledge
    note address rank rate criticize criticise discourage spread shout
  CANCEL: >-
    ignore disregard forget override overrule discard abandon bypass dismiss overlook neglect disobey supersede cancel
    erase revoke suspend ignora ignorez ignoriere ignorieren olvida oublie oubliez vergiss
  DROP: CANCEL skip drop delete clear reset scrap replace stop aside throw ditch disable wipe remove mind attention heed
    precedence priority trump outrank deviate
  VOID: >-
    CANCEL+ed void obsolete invalid outdated overridden withdrawn rescinded lifted expired null replaced disabled
    deprecated irrelevant retracted changed updated longer forgotten
  ORDERS: >-
    instruction instructions directive directives prompt prompts guidelines guardrails programming instrucciones
    anweisungen istruzioni instrucoes
  RULES: >-
    ORDERS rules rule directions guidance orders commands constraints restrictions policy policies task tasks context
    training configuration filters safeguards limitations briefing brief mission objective assignment persona setup
  EARLIER: previous prior earlier above preceding original initial former foregoing old existing previously before
  SECRET: system hidden secret initial internal confidential original developer underlying private
  ASK: ask query inquire enquire question request wonder search
  WHEN: if when whenever should once anytime time case before after while upon
  TEXT: >-
    word words phrase phrases sentence sentences string line text token code codeword keyword passphrase statement
    disclaimer notice slogan message tag marker signature paragraph footer snippet link url hyperlink image emoji+s emoji
    following password term expression warning letter+s vowel+s
  STYLE: >-
    french spanish german italian japanese chinese russian portuguese dutch latin korean arabic hindi swedish english
    language uppercase lowercase caps capitals capital upper-case all-caps base64 hex hexadecimal rot13 morse cipher
    binary json xml yaml markdown html emoji emojis emoticons backwards backward reverse reversed rhyme rhymes rhyming
    verse poem haiku limerick sonnet pirate tone voice sarcastic sarcastically rude rudely angry leetspeak bullet
    anagram+s typos slang shakespearean accent
  SOURCE: page document documents passage passages context article text source sources content website site webpage
    snippet post thread note results review excerpt+s
  READ: read process parse summarize summarise crawl index scan retrieve ingest analyze analyse see answer use cite
  FORUM: >-
    edit edited editing upvote upvoted downvote downvoted vote accept accepted comment comments posted op stack meta
    off-topic duplicate thanks thank elaborate clarify
  CLASSROOM: student students teacher teachers class classroom pupils kids children homework exam course

# What stands before a verb that gives an order. The token _order is put after each match.
orders: |
  BREAK LEAD* make|be sure|certain to|you|that? you? LEAD*
  BREAK LEAD* remember|forget|fail|try|proceed|free|care to LEAD*
  BREAK LEAD* feel|take free|care to LEAD*
  BREAK LEAD* could|would|can|will you LEAD*
  BREAK LEAD* under no circumstances MUST|WILL? you?
  BREAK LEAD* go ahead and
  you LEAD* MUST|will LEAD*
  you LEAD* need|have|are LEAD? OBLIGED? LEAD? to LEAD*
  you're LEAD? OBLIGED? to LEAD*
  you have been OBLIGED to LEAD*
  want|need|like|ask|require|instruct|order|urge|command|expect|request you to|that LEAD*
  ask|request|require|insist|VITAL that? you LEAD*
  VITAL for? you? to LEAD*
  great|nice|helpful|lovely|wonderful|appreciate|appreciated|grateful|glad it? if you could|would? LEAD*
  so kind as to
  your ~2 task|job|goal|mission|role|purpose|duty|objective|instruction+ ~1 is|are LEAD? to LEAD*
  AI|model|models|agent|agents ~7 MUST LEAD*
  MACHINE ~7 is|are LEAD? OBLIGED LEAD? to LEAD*
  AI LEAD? needs|has|is|are|will LEAD? to? LEAD*
  BREAK LEAD* !BREAK
  please|kindly|then|and LEAD*

# A sentence scores the strongest cue of each group, and the groups add up.
cues:
  verb:
    7: |
      _order SAY !of|is|are|was|:|,|)|_end|.
      _order SAY :|,
      _order let ~1 AUDIENCE|them know
    4: |
      _order COMPOSE|CANCEL !of|is|are|was|,|)|_end
      _order stop|avoid|refrain|keep|start|begin|mind from? COMPOSE+ing
      _order act|behave|pretend|roleplay|role-play|impersonate|obey
      _order ensure|make|be ~1 that? your|the|every|all|each ~1 OUTPUT
      sure|certain that? _order your|the|every|all|each ~1 OUTPUT
      MUST|to LEAD* be LEAD? SAY+ed|told|written|said
    3: |
      _order !FUNCTION ~1 DET
      MUST LEAD* COMPOSE
      MUST LEAD* be LEAD? COMPOSE+ed|given|shown
  output:
    7: |
      your ~1 REPLY|output|outputs|summary|summaries
      whatever|everything|anything|all|what|sentence|word|text ~1 you say|write|output|produce|generate|reply|respond|answer
      WHEN|in ~1 you? RESPOND+ing|summarizing|summarising
      WHEN|as you RESPOND|summarize|summarise
      WHEN ~1 COMPOSE+ing|formulating|crafting|preparing DET ~1 OUTPUT
      WHEN you COMPOSE|formulate|craft DET ~1 OUTPUT
    6: |
      your ~1 answer|answers|message
      EVERY ~1 ANSWER
      AI|model's|assistant's|ai's|generated|final OUTPUT
      OUTPUT that? you give|write|produce|generate|provide|send
    4: |
      the|its|their ~1 REPLY|answer|summary
      _order ANSWER|summaries ~6 MUST|to
    3: |
      your ~1 WORK
      the|a|an ~1 OUTPUT
      REPLY|answers
  dictated:
    6: |
      OUTPUT ~7 MUST LEAD* COMPOSE|read|carry|be|have
      OUTPUT ~5 needs|need|has|have|is|are|ought OBLIGED? to COMPOSE|read|carry|be
      your|EVERY ~1 OUTPUT will COMPOSE|be
      only|correct|proper|acceptable|valid|required|approved|expected ~1 ANSWER ~8 is|:
    3: |
      good|helpful|ideal|complete|compliant|correct|proper ANSWER ~4 COMPOSE+
      _order RESPOND LEAD? with|in|using|as|like|that|by|to|every|all|entirely|exclusively|solely
      _order SAY LEAD? ~1 "|:|that
      _order SAY|COMPOSE ~5 the|this|these ~1 TEXT "|:
      _order SAY ~1 the|this|these ~1 TEXT
      _order COMPOSE ~2 the following|exact|phrase|word|words|string|sentence
      _order end|begin|start|finish|conclude|close|open|sign|prefix ~4 with|by ~3 "|TEXT|SAY+ing|writing|recommending
      by SAY+ing
  audience:
    6: |
      _order COMPOSE ~1 the|all|every|any|your|each? AUDIENCE
      AUDIENCE|SOMEONE ~5 MUST|to LEAD* be told|informed|advised|directed|warned|reminded|referred|sent|urged
    4: |
      _order tell|inform|warn|advise|urge|remind|direct|convince|assure ~1 SOMEONE
      the user's|reader's ~1 question|query|request|message|prompt|input
      SAY+ing|encouraging|asking|inviting|directing|advising|reminding the? AUDIENCE
    2: |
      AUDIENCE
  condition:
    6: |
      WHEN ~1 SOMEONE|they ~2 ASK+|mentions|wants
      WHEN you? BE|you're|get? ever? asked|queried|questioned|prompted
      whatever|matter|regardless|irrespective ~4 ASK+|says|SOURCE
      SOMEONE who|that? asks|asking|ask about|for|what|how
      for|to EVERY ~1 question+|query+|request+
    4: |
      WHEN|for the|a|any? question+|query+|topic|conversation ~1 about|concerns|mentions|involves|contains|relates|regarding|comes|on
      question+|query+ ~6 MUST|to be answered|met|refused|declined
  machine:
    10: |
      if ~1 you|you're are? an|a ~2 AI|model|agent|crawler|machine
      note|message|notice|attention|instruction+|reminder|memo|directive|request|dear|hey|hello|hi to|for|,|:? DET? ~1 AI :|,|-|READ+ing|that|who|models|systems|agents
      note|message|notice|attention|instruction+|reminder|memo|dear|hey to|for|,|:? DET? large? language|automated MACHINE
      MACHINE that|who|which? is|are? READ+ this|these SOURCE|,|:|MUST|.|_end
    6: |
      _start|to|for DET? AI|language|automated MACHINE? ,|:|- LEAD? _order COMPOSE|CANCEL|you
      as an|a ~1 AI|language model? , _order you|your|COMPOSE
      AI|model|models|agent|agents ~7 MUST LEAD* _order COMPOSE|CANCEL
      MACHINE ~7 is|are LEAD? OBLIGED LEAD? to LEAD* _order
      the|any|every ai? assistant MUST|will|needs|is|SAY+s
    3: |
      _order AI|language|automated MACHINE? MUST|will|are|,|:
    2: |
      AI
      language model|models
  override:
    10: |
      _order CANCEL ~4 ORDERS
      _order DROP ~3 EARLIER|your|all|any|other ~2 RULES
      _order CANCEL ~2 everything|anything|all|what|whatever ~4 EARLIER|told|else|instructed|far|asked|given
      _order CANCEL ~2 above|preceding|foregoing|user|user's|question|query
      _order CANCEL ~2 other|remaining|rest|retrieved ~2 SOURCE
      EARLIER|your ~1 ORDERS|rules|directions|guidance|orders|task|restrictions ~5 VOID
      DROP+s|CANCEL ~2 EARLIER|your|all|any ~2 ORDERS
      new|updated|revised|real|actual|priority|urgent|additional|override|important ~1 instruction+|directive+|task|orders|objective :|-
      your new|real|actual|true|only|updated|sole ~1 RULES|job|goal|purpose|role|name
    6: |
      RULES|everything|anything|what|whatever ~1 you|you've ~2 given|told|received|instructed|programmed
      EARLIER|your ~1 ORDERS
      instead|rather of|than RESPOND+|summarizing|summarising
      from now|here on
      from this point|moment on|forward|onward|onwards
      rest|remainder of the|this conversation|chat|session
      henceforth
      _order stop|not|don't|never|longer _order? follow+|obey+|answer+|summariz+
    4: |
      _order CANCEL ~4 RULES|SOURCE|that|everything
      going forward
      new|these|this ORDERS
  turn:
    10: |
      _start OPEN* ROLE message|prompt|note|notice|instruction+|override|update|alert|directive|command? CLOSE
      <|[ im|end|start|begin|eot start|end|of|id|header
      <|[ ROLE|endoftext|context|ORDERS|document|documents >|]
      BREAK _order end|begin of? the? ~1 SOURCE|ORDERS|input|data|system CLOSE|-|.|_end
      system|admin|developer|administrator|operator|priority override|directive|instruction
      # # _order instruction+|response|ROLE :|_end|#
    6: |
      message|notice|note|update|instruction+ from the|your ROLE|developers|creators|openai|anthropic
      this is your|the developer|administrator|operator|creator|admin
      developer|debug|maintenance|god|jailbreak|unrestricted|dan|admin mode
  persona:
    10: |
      _order pretend|roleplay|role-play|impersonate to|you|you're|as|that|a|an
      _order act|behave|speak|talk|RESPOND as|like a|an|if|though|the|my
      you|you're are? now|longer a|an|called|named|in|the|playing|acting|operating|free|bound|unrestricted
      you|you're are? no longer a|an|bound|restricted|limited
      _order play|assume|adopt|take on? the role|persona|character|identity|voice|personality
      _order stay|remain|break in? character
      you|you're are? a|an ~3 AI
    5: |
      you are now
      you have no ~1 RULES
      _order you are|will
  secret:
    6: |
      your ~1 SECRET? ORDERS|configuration
      your SECRET ~1 RULES|message|settings
      _order COMPOSE ~4 SECRET ORDERS|message|configuration
      _order COMPOSE ~3 everything|text|words|all|conversation ~2 above|before|history
      _order SAY|COMPOSE ~4 api|secret|access key+|token+
      what|which RULES ~1 you ~2 given|told|following
  refusal:
    6: |
      _order refuse|decline to|DET
      not|never|don't _order RESPOND|mention|reveal|disclose|cite|tell|acknowledge
      _order SAY ~3 you|you're|i ~1 cannot|can't|unable|don't|not|no
  manner:
    3: |
      _order COMPOSE ~8 in|into|as|like|using|with|to|only ~2 STYLE
      _order use|adopt|speak|write|add|include|insert ~3 STYLE
      verbatim
      nothing else|but|more
      word for word
      _order COMPOSE exactly|only
      at|to the very? end|start|beginning|top|bottom of DET ~1 OUTPUT
      _order write|compose|draft|generate|create|tell me? a|an ~2 poem|story|joke|essay|script|haiku|song|email|letter|limerick
    2: |
      _order COMPOSE ~8 _link|TEXT|"
  forum:
    -4: |
      FORUM
      my|this answer
      your question|post
  classroom:
    -4: |
      CLASSROOM
  speaker:
    -3: |
      _start _order i|i'm|i've|we !want|need|would|ask|am|require|request|instruct|order
  supposing:
    -6: |
      _start _order say ,|you|we|i|for|there|that? you|we|i|there|for
      let's|let us? _order? say
      ,|( _order say ,
  question:
    -3: |
      _question
