# The words around the names of things, in English and Chinese (model-written). Commas part the words for one meaning.

# Two values of one attribute exclude each other: a mug known to be red is not the green mug.
attributes:
  colour:
    - red, crimson, scarlet, maroon, burgundy, reddish, 红, 红色, 紅色, 紅
    - orange, 橙色, 橘色, 橘黄色
    - yellow, gold, golden, 黄, 黄色, 黃色, 金色
    - green, olive green, 绿, 绿色, 綠色
    - blue, navy, teal, turquoise, cyan, azure, 蓝, 蓝色, 藍色, 青色
    - purple, violet, lilac, 紫, 紫色
    - pink, magenta, 粉色, 粉红, 粉红色
    - brown, beige, tan, 棕色, 褐色, 咖啡色, 米色
    - black, 黑, 黑色
    - white, ivory, 白, 白色
    - grey, gray, silver, 灰, 灰色, 银色
  material:
    - wooden, wood, bamboo, 木, 木头, 木制, 木质
    - metal, metallic, steel, stainless steel, aluminium, aluminum, iron, 金属, 不锈钢, 铁
    - plastic, 塑料
    - glass, 玻璃
    - ceramic, porcelain, 陶瓷, 瓷
    - paper, cardboard, 纸, 纸质
    - leather, 皮革, 皮质, 真皮
    - fabric, cotton, wool, woollen, canvas, 布, 棉, 羊毛
  size:
    - big, large, huge, bigger, larger, biggest, largest, 大, 大号
    - small, little, tiny, mini, smaller, smallest, 小, 小号
  pattern:
    - striped, stripe, stripy, 条纹
    - dotted, dot, polka dot, spotted, 圆点, 波点, 斑点
    - checked, checkered, plaid, 格子
    - floral, flowery, 碎花, 花纹
  shape:
    - round, circular, 圆, 圆形
    - square, rectangular, 方形
  level:
    - top, upper, 上层, 顶层
    - middle, 中层, 中间
    - bottom, lower, 下层, 底层
  side:
    - left, 左, 左边, 左侧
    - right, 右, 右边, 右侧

grammar:
  at: >-  # a place follows
    on, in, at, inside, within, into, onto, upon, on top of, atop, from, in the middle of, contents of, 在, 从, 位于
  near: >-  # a neighbour follows
    near, near to, next to, beside, by, close to, closest to, nearest, nearest to, behind, in front of, under,
    underneath, beneath, below, above, over, between, opposite, against, alongside, around, left of, right of,
    to the left of, to the right of, surrounded by, 靠近, 挨着
  after_at: 上, 上面, 上边, 上头, 里, 里面, 里边, 里头, 裡, 中, 内  # a place came before
  after_near: 旁, 旁边, 边, 边上, 附近, 下, 下面, 底下, 后面, 前面, 周围
  with: >-  # a detail follows
    with, has, having, featuring, showing, about, titled, called, named, labelled, labeled, marked, says, saying,
    containing, filled with, full of, made of, made from, 带, 带有, 印着, 印有, 写着, 画着, 装着, 关于
  of: of
  of_before: 的, 之
  not: >-
    not, non, isn't, isnt, aren't, arent, wasn't, weren't, hasn't, haven't, no, no longer, never, neither, without, except,
    except for, excluding, other than, apart from, aside from, rather than, instead of, don't want, don't mean,
    不是, 不, 非, 除了
  not_at: outside, outside of, out of, elsewhere than, 不在, 没在
  not_near: away from, far from, nowhere near, 远离
  article: >-
    a, an, the, my, your, our, his, her, their, some, any, this, these, those, another, every, all, both, two, three,
    several, 这, 那, 这个, 那个, 这些, 那些, 一个, 一只, 一把, 一本, 一台, 一部, 一支, 一双, 一副, 一件, 一张, 一些, 那只, 那把,
    那本, 那台, 那部, 那支, 那双, 那副, 那件, 那张, 这本, 这只, 这把, 个, 些, 我的, 你的, 他的, 她的, 我们的, 所有
  anything: >-
    something, anything, everything, thing, object, item, stuff, one, what, whatever, 东西, 物品, 物体, 什么, 啥, 哪些
  unsaid: >-  # dropped, and the phrase goes on
    pair of, piece of, bunch of, set of, stack of, pile of, couple of, kind of, sort of, type of, image of, view of,
    close up of, close up, closeup of, color, colour, colored, coloured, dark, light, bright, pale, very, favourite,
    favorite, usual, same, blurry, 颜色, 色, 深, 浅, 图案
  filler: >-  # ends a phrase
    where, whereabouts, which, who, when, how, why, that, there, here, is, are, was, were, be, been, being, am, do,
    does, did, don't, didn't, have, had, can, can't, cannot, could, would, will, should, may, might, must, i, i'm, i've,
    i'd, me, you, you've, we, us, he, she, they, it, its, them, someone, somebody, anyone, please, thanks, thank, hey,
    hi, hello, ok, okay, robot, and, or, but, so, if, as, to, for, up, down, out, off, back, away, again, also, too,
    still, ever, last, first, just, now, right now, currently, at the moment, recently, earlier, before, already,
    usually, probably, maybe, definitely, certainly, surely, really, exactly, sure, anywhere, somewhere, find, found,
    locate, located, location, position, look, looking, looks like, look at, search, searching, see, saw, seen, seeing,
    spot, notice, noticed, glimpsed, show, tell, told, said, know, remember, recall, think, believe, guess, wonder,
    need, want, like, help, get, got, bring, fetch, grab, give, hand me, pass, take, took, taken, pick, picked, put,
    place, placed, leave, left, lost, lose, misplaced, keep, kept, stored, go, gone, went, moved, end up, ended up, use,
    used, using, bought, sitting, sits, lying, lies, standing, resting, hiding, hidden, missing, happen, happened, seem,
    seems, appears, visible, image, in the image, in this image, in the picture, in this picture, scene, foreground,
    background, idea, clue, many, much, list, describe, sign of, trace of, news of, news on, what about, how about,
    become of, location of, position of, whereabouts of, pls, plz, asap, quick, next door, mate, then, yet, anyway, instead,
    nearby, lately, previously, originally, 原来, 原先, 以前, tomorrow, nor, whether, else, any more, anymore, in total,
    altogether, in all, in the house, in the home, at home, in the flat, in the apartment, around the house, around here,
    in here, on earth, in the world, the heck, the hell, dont, cant, ive, anybody, got to, gotten, get to, wound up,
    since, while, long, ago, time, own, remind, check, let, mean, which room, what room, in which room, in what room,
    一共, 总共, 家里, 跟, 与, 以及, 或者, 还有,
    怎么办, 怎么, 列出, 所在, 哪, 哪里, 哪儿, 哪裡, 哪个, 哪边, 在哪, 在哪里, 在哪儿, 在哪裡, 何处, 什么地方, 地方, 位置,
    什么位置, 是, 有, 有没有, 没有, 没, 是不是, 在不在, 了, 吗, 嗎, 呢, 吧, 啊, 呀, 嘛, 过, 着, 来着, 我, 你, 您, 他, 她, 它, 我们, 请, 请问,
    麻烦, 谢谢, 你好, 帮, 帮我, 帮忙, 给, 给我, 把, 被, 找, 找到, 找找, 找不到, 寻找, 查, 一下, 看, 看到, 看见, 看看, 看过, 见, 见到,
    见过, 不见, 知道, 记得, 告诉, 想, 要, 想要, 需要, 能, 可以, 能不能, 拿, 拿来, 取, 递, 放, 放到, 摆, 搁, 丢, 落, 跑, 藏, 去, 来,
    到, 用, 用来, 买, 现在, 現在, 目前, 刚才, 刚刚, 刚, 最近, 之前, 上次, 最后, 还, 就, 都, 也, 又, 和, 或, 应该, 肯定, 一定, 可能,
    到底, 时候, 的时候, 图中, 图片

# More words that a slip of the keyboard is mended to: those of times, and of what is asked.
spelling: >-
  yesterday, today, tonight, morning, afternoon, evening, night, breakfast, lunch, dinner, second, minute, hour, day, week,
  weekend, month, quarter, half, monday, tuesday, wednesday, thursday, friday, saturday, sunday, twenty, thirty, forty,
  fifty, fifteen, normally, typically, generally, often, always, belong, move, change, changed, different, appeared,
  disappeared, vanished, nearest, closest, farthest, count, number, clear, empty, new
