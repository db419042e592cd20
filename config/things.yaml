# Household things in English and Chinese (model-written), as family, kind and thing. Commas part the words for one
# thing. After a slash comes a narrower thing: a mug is a cup, and what a detector calls a cup may be a mug.
# Other words are placed among these by wordnet_things.txt or the text embedding, so the list need not be complete.
things:
  kitchenware, 厨具, 厨房用品:
    cutlery, silverware, flatware, utensil, 餐具:
      - fork, 叉子, 叉, 餐叉
      - knife, 刀, 刀子, 小刀 / butter knife, table knife, 餐刀 / kitchen knife, cleaver, 菜刀
      - spoon, 勺子, 勺, 汤匙, 调羹, 汤勺 / teaspoon, 茶匙 / tablespoon
      - chopstick, 筷子, 筷
    kitchen utensil, cooking utensil, utensil:
      - spatula, 锅铲
      - ladle, 长柄勺
      - whisk, 打蛋器
      - tongs, 食物夹
      - peeler, 削皮器
      - grater, 擦丝器
      - can opener, tin opener, 开罐器
      - bottle opener, corkscrew, 开瓶器
      - rolling pin, 擀面杖
      - measuring cup, measuring jug, 量杯
      - measuring spoon, 量勺
      - funnel, 漏斗
      - rice paddle, 饭勺
      - oven mitt, oven glove, pot holder, 隔热手套
    dish, dishware, crockery, tableware, 餐具, 碗碟:
      - plate, dish, 盘子, 盘, 碟子, 餐盘 / saucer, 茶碟 / platter
      - bowl, 碗, 饭碗
      - tray, 托盘
    drinkware, 杯具:
      - cup, 杯子, 杯, 水杯 / mug, coffee cup, 马克杯, 咖啡杯 / teacup, tea cup, 茶杯 / glass, tumbler, 玻璃杯
      - glass, 杯子, 玻璃杯 / wine glass, wine glasses, wineglass, goblet, 酒杯, 红酒杯, 高脚杯
      - jug, pitcher, carafe, 水壶
      - teapot, 茶壶
      - straw, drinking straw, 吸管
    cookware, 炊具:
      - pot, 锅, 锅子 / saucepan, 汤锅
      - pan, 锅 / frying pan, skillet, 平底锅, 煎锅 / wok, 炒锅
      - baking tray, baking sheet, 烤盘
      - colander, sieve, strainer, 滤网
      - cutting board, chopping board, 砧板, 案板, 菜板
      - steamer, 蒸锅, 蒸笼
      - pressure cooker, 高压锅
      - casserole dish, 砂锅
  food, grocery, 食物, 食品, 吃的:
    fruit, 水果:
      - apple, 苹果
      - banana, 香蕉
      - orange, 橙子, 橘子, 桔子 / tangerine, mandarin, clementine
      - pear, 梨, 梨子
      - peach, 桃子
      - grape, 葡萄
      - lemon, 柠檬
      - berry, 浆果 / strawberry, 草莓 / blueberry, 蓝莓
      - melon, 瓜 / watermelon, 西瓜
      - mango, 芒果
      - pineapple, 菠萝
      - kiwi, 猕猴桃
      - cherry, 樱桃
      - plum, 李子
      - avocado, 牛油果
      - coconut, 椰子
      - durian, 榴莲
      - dragon fruit, 火龙果
      - jujube, 红枣
      - loquat, 枇杷
      - longan, 龙眼, 桂圆
      - cantaloupe, 哈密瓜
    vegetable, veggie, 蔬菜:
      - carrot, 胡萝卜
      - broccoli, 西兰花
      - tomato, 西红柿, 番茄
      - potato, 土豆, 马铃薯
      - onion, 洋葱
      - lettuce, 生菜
      - cabbage, 白菜, 卷心菜
      - cucumber, 黄瓜
      - garlic, 大蒜
      - bell pepper, 青椒
      - spinach, 菠菜
      - mushroom, 蘑菇
      - corn, sweetcorn, 玉米
      - sweet potato, 红薯, 地瓜
      - pea, 豌豆
      - ginger, 生姜
      - spring onion, scallion, 大葱, 小葱
      - chili, chilli, 辣椒
      - bok choy, 青菜
      - bean sprout, 豆芽
    dairy, 乳制品, 奶制品:
      - milk, 牛奶
      - cheese, 奶酪, 芝士
      - butter, 黄油
      - yogurt, yoghurt, 酸奶
      - cream, 奶油
      - egg, 鸡蛋
      - ice cream, 冰淇淋, 雪糕
      - tofu, 豆腐
    meat, 肉:
      - beef, steak, 牛肉, 牛排
      - pork, 猪肉 / ham, 火腿 / bacon, 培根
      - chicken, 鸡肉
      - sausage, 香肠
      - fish, 鱼 / salmon, 三文鱼
    meal, leftover, 饭菜, 剩菜:
      - sandwich, 三明治
      - pizza, 披萨, 比萨
      - hot dog, hotdog, 热狗
      - burger, hamburger, 汉堡
      - salad, 沙拉
      - soup, 汤
      - dumpling, 饺子
      - steamed bun, 包子, 馒头
      - sushi, 寿司
      - pie, 馅饼
    snack, pastry, 零食, 点心:
      - bread, loaf, 面包 / toast, 吐司 / bagel / baguette
      - cake, 蛋糕 / muffin, cupcake
      - donut, doughnut, 甜甜圈
      - cookie, biscuit, cracker, 饼干
      - chips, crisps, potato chips, 薯片
      - chocolate, chocolate bar, 巧克力
      - candy, sweets, 糖果
      - nut, 坚果 / peanut, 花生 / walnut, 核桃 / almond, 杏仁 / cashew, 腰果
      - chewing gum, gum, 口香糖
      - jelly, 果冻
    dry goods, 干货:
      - rice, 大米
      - pasta, noodle, spaghetti, 面条 / instant noodle, ramen, 方便面, 泡面
      - flour, 面粉
      - cereal, oats, oatmeal, 麦片
      - sugar, 糖, 白糖
      - bean, 豆子
    seasoning, condiment, spice, 调料, 调味品:
      - salt, salt shaker, 盐
      - pepper, pepper shaker, 胡椒
      - oil, olive oil, 油, 食用油
      - vinegar, 醋
      - sauce, 酱 / ketchup, 番茄酱 / soy sauce, 酱油 / mustard, 芥末 / mayonnaise, 蛋黄酱
      - jam, 果酱
      - honey, 蜂蜜
      - cinnamon, 肉桂
    drink, beverage, 饮料, 喝的:
      - water, 水, 矿泉水
      - juice, 果汁 / orange juice, 橙汁
      - soda, soft drink, 汽水 / cola, coke, 可乐
      - beer, 啤酒
      - wine, 酒, 红酒, 葡萄酒
      - coffee, 咖啡
      - tea, 茶, 茶叶
  apparel, 服饰:
    clothes, clothing, garment, laundry, 衣服, 衣物:
      - shirt, 衬衫, 上衣 / t-shirt, tshirt, tee, t恤 / blouse
      - trousers, pants, 裤子 / jeans, 牛仔裤 / shorts, 短裤
      - sweater, jumper, pullover, 毛衣 / cardigan / hoodie, sweatshirt, 卫衣
      - coat, jacket, 外套, 大衣, 夹克 / raincoat, 雨衣
      - dress, 连衣裙, 裙子
      - skirt, 裙子
      - sock, 袜子
      - underwear, 内衣, 内裤
      - pajamas, pyjamas, 睡衣
      - swimsuit, swimming trunks, bikini, 泳衣, 泳裤
      - apron, 围裙
      - uniform, 制服, 校服
      - bra, 文胸, 胸罩
      - tights, stockings, 丝袜
    accessory, 配饰:
      - hat, 帽子, 帽 / cap, baseball cap, 棒球帽 / beanie
      - scarf, 围巾
      - glove, mitten, 手套
      - tie, necktie, 领带
      - belt, 皮带, 腰带
      - hair clip, hairpin, 发夹, 发卡
      - hair tie, hairband, headband, scrunchie, 发圈, 发带, 头绳
      - handkerchief, 手帕
    footwear, 鞋类:
      - shoe, 鞋, 鞋子 / sneaker, trainer, running shoe, 运动鞋, 跑鞋, 球鞋 / boot, 靴子 / slipper, 拖鞋 / sandal, 凉鞋 / high heel, 高跟鞋
    jewelry, jewellery, 首饰, 珠宝:
      - ring, 戒指
      - necklace, 项链
      - earring, 耳环
      - bracelet, 手链, 手镯
      - watch, wristwatch, 手表
  belongings, 随身物品:
    pocket item:
      - key, keychain, key chain, keyring, key ring, key fob, 钥匙, 钥匙串, 钥匙扣, 鑰匙
      - wallet, purse, billfold, 钱包, 钱夹, 皮夹, 錢包
      - card, 卡, 卡片 / credit card, bank card, 银行卡, 信用卡 / id card, id, 身份证 / key card, badge, 门禁卡, 门卡, 工牌
      - lighter, 打火机
      - money, cash, 钱, 现金 / coin, 硬币
      - matches, matchbox, 火柴
      - cigarette, 香烟
      - ticket, 车票, 门票, 机票
    eyewear:
      - glasses, eyeglasses, spectacles, specs, 眼镜, 眼鏡 / sunglasses, shades, 墨镜, 太阳镜 / reading glasses, 老花镜
      - goggles, 护目镜, 泳镜
      - contact lens, contact lenses, 隐形眼镜
    luggage, baggage, 行李:
      - bag, 包, 袋子, 包包 / backpack, rucksack, knapsack, schoolbag, school bag, 背包, 书包, 双肩包 / handbag, purse, 手提包, 手袋 / briefcase, 公文包
      - suitcase, luggage, 行李箱, 旅行箱, 手提箱
    rain gear, 雨具:
      - umbrella, brolly, parasol, 雨伞, 伞, 雨傘
  electronics, device, gadget, 电子产品, 电子设备:
    computing device:
      - phone, telephone, 电话 / cell phone, cell, mobile phone, mobile, smart phone, handset, iphone, android, 手机, 手機
      - computer, pc, 电脑, 计算机, 電腦 / laptop, laptop computer, notebook computer, macbook, chromebook, thinkpad, 笔记本电脑, 笔记本, 手提电脑 / desktop computer, 台式机
      - tablet, ipad, 平板, 平板电脑
      - e-reader, kindle, 电子书
      - camera, 相机, 照相机
    peripheral, 外设, 数码配件:
      - keyboard, 键盘, 鍵盤
      - mouse, 鼠标, 滑鼠
      - headphone, headset, earphone, earbud, airpod, 耳机
      - charger, power adapter, adapter, 充电器
      - cable, cord, wire, lead, 线, 数据线, 充电线, 电线
      - power bank, 充电宝
      - usb stick, flash drive, usb drive, u盘, 优盘
      - battery, 电池
      - printer, 打印机
      - router, 路由器
      - memory card, sd card, 内存卡, 存储卡
      - power strip, extension cord, extension lead, 插线板, 插排
      - scanner, 扫描仪
      - stylus, 触控笔
      - tripod, 三脚架
    home entertainment:
      - tv, television, telly, tv set, screen, 电视, 电视机, 電視, 屏幕 / monitor, display, computer screen, screen, 显示器, 显示屏, 屏幕
      - remote, remote control, remote controller, tv controller, clicker, zapper, 遥控器, 遥控, 遙控器
      - game controller, gamepad, controller, joystick, 手柄, 游戏手柄
      - speaker, loudspeaker, 音箱, 音响
      - radio, 收音机
      - disc, cd, dvd, 光盘
      - game console, console, playstation, xbox, nintendo, 游戏机
      - record player, turntable, 唱片机
      - vinyl record, 唱片
  office supplies, 办公用品:
    stationery, 文具:
      - pen, 笔 / ballpoint, biro, 圆珠笔 / fountain pen, 钢笔 / marker, highlighter, 记号笔, 马克笔
      - pencil, 铅笔, 笔
      - crayon, 蜡笔
      - eraser, 橡皮
      - ruler, 尺子
      - stapler, 订书机
      - scissors, shears, 剪刀, 剪子
      - tape, 胶带
      - glue, glue stick, 胶水
      - paper clip, paperclip, 回形针
      - notebook, notepad, jotter, 笔记本, 本子
      - calculator, 计算器
      - pencil case, 笔袋, 文具盒
      - diary, journal, planner, 日记本, 日记
      - stamp, 邮票, 印章
      - rubber band, 橡皮筋
      - bookmark, 书签
      - box cutter, utility knife, 美工刀
    art supplies, 画材, 美术用品:
      - paintbrush, paint brush, 画笔, 毛笔
      - paint, 颜料 / watercolor, watercolour, 水彩 / acrylic / gouache, 水粉
      - palette, 调色板
      - easel, 画架
      - sketchbook, sketchpad, 素描本
      - pastel, 色粉笔
      - charcoal, 炭笔
      - modelling clay, clay, plasticine, 橡皮泥
    reading matter, reading material, 读物:
      - book, 书, 书本, 书籍, 图书, 書 / novel, paperback, 小说 / textbook, 课本, 教科书 / dictionary, 词典, 字典 / cookbook, 菜谱 / comic, 漫画 / atlas
      - map, 地图
      - magazine, 杂志
      - newspaper, 报纸
    document, paperwork, 文件, 证件:
      - paper, 纸
      - letter, mail, envelope, 信, 信封
      - passport, 护照
      - bill, invoice, receipt, 账单, 发票, 收据
      - folder, binder, 文件夹
      - manual, 说明书
      - contract, 合同
      - certificate, diploma, 证书
      - driving licence, driver license, driving license, 驾照
      - postcard, 明信片
      - homework, 作业
  personal care, 个人护理用品:
    toiletry, 洗漱用品:
      - toothbrush, tooth brush, 牙刷
      - toothpaste, 牙膏
      - soap, 肥皂, 香皂
      - shampoo, 洗发水
      - conditioner, 护发素
      - shower gel, body wash, 沐浴露
      - razor, shaver, 剃须刀
      - comb, hairbrush, hair brush, 梳子
      - hair drier, hair dryer, hairdryer, blow dryer, 吹风机, 电吹风
      - deodorant, 除臭剂
      - floss, 牙线
      - toilet paper, toilet roll, 卫生纸, 厕纸
      - tissue, kleenex, napkin, paper towel, 纸巾, 餐巾纸
      - nail clipper, 指甲刀, 指甲剪
      - tweezers, 镊子
      - wet wipe, 湿巾
      - hand sanitizer, 免洗洗手液
    cosmetic, makeup, 化妆品:
      - lipstick, 口红
      - perfume, 香水
      - lotion, moisturizer, face cream, hand cream, 乳液, 面霜, 护手霜
      - mascara, 睫毛膏
      - nail polish, 指甲油
      - sunscreen, 防晒霜
      - foundation, 粉底
      - eyeshadow, eye shadow, 眼影
      - blush, blusher, 腮红
      - face mask, 面膜
    medical supplies, first aid, medicine, 医药用品:
      - medicine, medication, meds, pill, drug, prescription, 药, 药品, 药片, 药丸 / painkiller, 止痛药 / aspirin, 阿司匹林 / ibuprofen, 布洛芬 / vitamin, 维生素 / cough syrup, 止咳糖浆
      - bandage, band aid, plaster, 绷带, 创可贴
      - thermometer, 体温计, 温度计
      - inhaler, 吸入器
      - mask, 口罩
      - stethoscope, 听诊器
      - blood pressure monitor, 血压计
      - first aid kit, 急救包, 药箱
      - ice pack, 冰袋
    mobility aid:
      - walking stick, cane, crutch, 拐杖, 手杖
      - wheelchair, 轮椅
      - hearing aid, 助听器
    baby supplies, 婴儿用品:
      - diaper, nappy, 尿布, 纸尿裤
      - pacifier, dummy, 奶嘴
      - baby bottle, 奶瓶
      - stroller, pram, pushchair, 婴儿车
    pet supplies, 宠物用品:
      - leash, dog lead, 狗绳, 牵引绳
      - collar, 项圈
      - pet food, kibble, 宠物粮 / dog food, 狗粮 / cat food, 猫粮
  hardware, 五金:
    tool, 工具:
      - hammer, mallet, 锤子, 榔头
      - screwdriver, 螺丝刀, 改锥
      - wrench, spanner, 扳手
      - pliers, 钳子
      - drill, 电钻
      - saw, 锯子
      - tape measure, measuring tape, 卷尺
      - chisel, 凿子
      - ladder, stepladder, 梯子
      - flashlight, torch, 手电筒, 手电
      - allen key, hex key, 内六角扳手
      - sandpaper, 砂纸
      - glue gun, 胶枪
      - multimeter, 万用表
      - caliper, 卡尺
    fastener, 紧固件:
      - screw, 螺丝
      - nail, 钉子
      - bolt, 螺栓
      - rivet, 铆钉
      - hex nut, wing nut, 螺母
      - washer, 垫圈
      - cable tie, zip tie, 扎带
      - hinge, 合页
    garden tool, 园艺工具:
      - shovel, spade, trowel, 铲子, 铁锹
      - rake, 耙子
      - pitchfork, 草叉
      - wheelbarrow, 独轮车
      - watering can, 喷壶, 洒水壶
      - hose, 水管
      - hoe, 锄头
      - secateurs, pruning shears, pruner, 修枝剪
      - lawn mower, 割草机
      - fertilizer, fertiliser, 肥料
    cleaning supplies, cleaning product, 清洁用品:
      - sponge, 海绵
      - broom, 扫帚, 扫把
      - mop, 拖把
      - detergent, dish soap, washing up liquid, cleaner, 洗涤剂, 洗洁精, 洗衣液, 清洁剂
      - bleach, 漂白剂
      - cloth, rag, duster, 抹布
      - brush, 刷子
      - dustpan, 簸箕
      - bucket, pail, 水桶, 桶
      - vacuum, vacuum cleaner, hoover, 吸尘器
      - spray bottle, 喷雾瓶
      - plunger, 皮搋子
      - bin bag, trash bag, garbage bag, 垃圾袋
      - toilet brush, 马桶刷
    sewing supplies, sewing kit, 针线, 缝纫用品:
      - needle, sewing needle
      - thread, spool, 缝纫线
      - yarn, 纱线
      - thimble, 顶针
      - safety pin, 别针
      - button, 扣子
      - zipper, zip
      - sewing machine, 缝纫机
      - ribbon, 丝带
    lab equipment, labware, 实验器材:
      - beaker
      - test tube
      - pipette, dropper, 滴管
      - petri dish, 培养皿
      - erlenmeyer flask, conical flask, 烧瓶
      - graduated cylinder, measuring cylinder, 量筒
      - vial
      - crucible, 坩埚
    safety equipment, 安全用品:
      - fire extinguisher, extinguisher, 灭火器
      - smoke detector, smoke alarm, 烟雾报警器
      - padlock, 挂锁
  leisure goods:
    toy, plaything, 玩具:
      - stuffed animal, plush, plushie, plush toy, soft toy, stuffed toy, 毛绒玩具, 玩偶, 公仔 / teddy bear, teddy, bear, toy bear, 泰迪熊, 玩具熊, 小熊
      - doll, 娃娃, 洋娃娃 / barbie, 芭比
      - rubber duck, 小黄鸭
      - lego, building block, block, lego brick, 积木, 乐高
      - puzzle, jigsaw, 拼图 / rubik cube, rubiks cube, puzzle cube, magic cube, 魔方
      - toy car, 玩具车
      - board game, 桌游 / chess, chess set, 象棋
      - kite, 风筝
      - ball, 球, 皮球
      - playing card, 扑克牌, 扑克
      - dice, 骰子
      - balloon, 气球
      - water gun, water pistol, 水枪
      - drone, 无人机
    sports equipment, sports gear, 运动器材, 体育用品:
      - ball, sports ball, 球 / football, soccer ball, 足球 / basketball, 篮球 / tennis ball, 网球 / baseball, 棒球 / volleyball, 排球
      - racket, racquet, 球拍 / tennis racket, tennis racquet, 网球拍
      - baseball bat, bat, 球棒, 棒球棒
      - baseball glove, 棒球手套
      - frisbee, 飞盘
      - skateboard, 滑板
      - ski, 滑雪板
      - snowboard, 滑雪板
      - surfboard, 冲浪板
      - dumbbell, 哑铃
      - yoga mat, 瑜伽垫
      - helmet, 头盔
      - table tennis bat, ping pong paddle, 乒乓球拍
      - whistle, 哨子
      - fishing rod, 鱼竿
      - boxing glove, 拳击手套
      - resistance band, 弹力带
    camping gear, outdoor gear, 露营装备, 户外装备:
      - tent, 帐篷
      - sleeping bag, 睡袋
      - compass, 指南针
      - binoculars, 双筒望远镜
      - lantern, 露营灯, 灯笼
      - hammock, 吊床
      - carabiner, 登山扣
      - camping stove, 露营炉
      - rope, 绳子
    instrument, musical instrument, 乐器:
      - guitar, 吉他
      - violin, 小提琴
      - piano, 钢琴
      - flute, 笛子
      - drum, 鼓
      - accordion, 手风琴
      - xylophone, 木琴
      - trombone, 长号
      - guzheng, zither, 古筝
      - pipa, lute, 琵琶
  furnishing, 家居用品:
    linen, bedding, 床上用品:
      - towel, 毛巾 / bath towel, 浴巾
      - blanket, 毯子, 毛毯
      - duvet, quilt, comforter, 被子
      - sheet, bed sheet, bedsheet, 床单
      - pillow, 枕头 / cushion, 靠垫, 抱枕
      - pillowcase, 枕套
    decoration, ornament, 装饰品, 摆件:
      - vase, 花瓶
      - plant, potted plant, houseplant, pot plant, flowerpot, flower pot, 植物, 盆栽, 绿植, 花盆 / cactus, succulent, 仙人掌, 多肉 / fern, 蕨类 / orchid, 兰花 / bonsai, 盆景
      - flower, bouquet, 花, 鲜花, 花束 / rose, 玫瑰 / tulip, 郁金香 / lily, 百合 / sunflower, 向日葵 / daisy, 雏菊 / carnation, 康乃馨 / daffodil, 水仙 / peony, 牡丹 / chrysanthemum, 菊花
      - candle, 蜡烛
      - calendar, 日历
      - picture, photo, photograph, painting, picture frame, photo frame, 照片, 画, 相框
      - statue, figurine, sculpture, 雕像
      - trophy, 奖杯
      - clock, 钟, 时钟, 钟表 / alarm clock, alarm, 闹钟
      - mirror, 镜子
      - lamp, light, 灯, 台灯
      - globe, 地球仪
      - poster, 海报
      - ashtray, 烟灰缸
      - light bulb, bulb, 灯泡
      - coat hanger, hanger, 衣架
    appliance, 家电, 电器:
      - refrigerator, fridge, 冰箱 / freezer, 冰柜
      - microwave, microwave oven, 微波炉
      - oven, 烤箱
      - stove, cooker, hob, 炉子, 灶台
      - toaster, 烤面包机
      - kettle, 水壶, 烧水壶
      - blender, mixer, 搅拌机
      - coffee machine, coffee maker, 咖啡机
      - rice cooker, 电饭煲, 电饭锅
      - dishwasher, 洗碗机
      - washing machine, washer, 洗衣机
      - fan, 风扇, 电扇
      - iron, 熨斗
      - air fryer, 空气炸锅
      - juicer, 榨汁机
      - heater, 取暖器
      - humidifier, 加湿器
      - air conditioner, 空调
      - tumble dryer, 烘干机
      - weighing scale, kitchen scale, bathroom scale, 电子秤, 体重秤
    furniture, 家具:
      - table, 桌子, 桌, 桌面 / dining table, dinner table, 餐桌, 饭桌 / desk, 书桌, 办公桌, 写字台 / coffee table, 茶几 / side table, end table, 边桌
      - nightstand, night stand, bedside table, 床头柜
      - counter, countertop, worktop, 台面, 柜台, 料理台, 操作台
      - chair, seat, 椅子, 椅 / armchair, 扶手椅 / stool, 凳子
      - sofa, couch, settee, 沙发, 沙發
      - bench, 长椅, 长凳
      - bed, 床
      - shelf, rack, 架子, 架, 搁板 / bookshelf, bookcase, book shelf, 书架, 书柜 / shoe rack, 鞋架
      - cabinet, cupboard, 柜子, 柜, 橱柜 / wardrobe, closet, 衣柜 / dresser, chest of drawers, 斗柜 / sideboard, 餐边柜
      - drawer, 抽屉
      - tv stand, 电视柜
      - dressing table, vanity, 梳妆台
      - ottoman, footstool, 脚凳
      - strongbox, 保险箱, 保险柜
      - trolley, cart, 推车
    fixture:
      - sink, basin, 水槽, 水池, 洗手池
      - toilet, 马桶
      - bathtub, bath, tub, 浴缸
      - door, 门, 门口
      - window, windowsill, 窗户, 窗, 窗台
      - floor, ground, 地板, 地面
      - wall, 墙
      - rug, carpet, 地毯
      - bin, trash can, garbage can, trash, dustbin, 垃圾桶
  other:
    container, packaging, 容器:
      - bottle, 瓶子, 瓶, 水瓶 / thermos, flask, 保温杯, 保温瓶
      - box, 盒子, 盒, 箱子, 箱 / carton, 纸盒, 纸箱 / toolbox, 工具箱 / lunchbox, lunch box, 饭盒
      - can, tin, 罐头, 易拉罐, 罐
      - jar, 罐子, 罐
      - packet, pack, package, parcel, 包裹, 快递
      - tube
      - basket, 篮子, 筐 / laundry basket, laundry hamper, hamper, 洗衣篮, 脏衣篮
    part:  # "phone case" and "cup holder" are no phone and no cup
      - case, cover, sleeve, 壳, 套
      - holder, stand, 支架, 座
      - lid, 盖子, 盖
      - pad, mat, 垫, 垫子 / coaster, 杯垫
      - handle, 把手
      - strap, 带子, 表带 / shoelace, 鞋带
      - sticker, 贴纸
      - logo, 标志
    animal, pet, 动物, 宠物:
      - cat, kitten, 猫, 小猫, 猫咪
      - dog, puppy, 狗, 小狗
      - bird, 鸟
      - horse, 马
      - rabbit, bunny, 兔子
      - elephant, 大象
      - dinosaur, 恐龙
      - panda, 熊猫
    vehicle, 车辆:
      - bicycle, bike, 自行车, 单车
      - car, 汽车
      - motorcycle, motorbike, 摩托车
      - airplane, plane, aeroplane, 飞机
      - train, 火车
      - truck, 卡车
      - boat, 船
    room, 房间:
      - kitchen, 厨房, 廚房
      - living room, livingroom, lounge, sitting room, 客厅, 客廳, 起居室
      - bedroom, 卧室, 臥室
      - bathroom, washroom, restroom, 浴室, 卫生间, 洗手间, 厕所
      - dining room, 餐厅, 饭厅
      - office, study, 书房, 办公室
      - hall, hallway, corridor, entrance, entryway, 走廊, 门厅, 玄关, 过道
      - garage, 车库
      - balcony, 阳台
      - pantry, storeroom, 储藏室
      - garden, yard, 花园, 院子

# Kinds that are often kept together: a rule for one is a weak rule for the other.
alike:
  - [cutlery, kitchen utensil]
  - [dish, drinkware]
  - [dish, cookware]
  - [dairy, meat]
  - [snack, dry goods]
  - [dry goods, seasoning]
  - [clothes, accessory]
  - [computing device, peripheral]
  - [peripheral, home entertainment]
  - [toiletry, cosmetic]
  - [tool, fastener]
  - [stationery, art supplies]

# What things are for, as in "something to write with".
uses:
  drink from, drink out of, drink with, drinking from, 喝水, 喝咖啡, 喝茶: [cup, glass, bottle]
  to drink, drinking, thirsty, 喝, 渴: [drink, milk, cup, glass, bottle]
  eat with, eating with, 吃饭: [cutlery, dish]
  eat, eating, edible, hungry, 吃, 饿: [food]
  cut, cutting, chop, slice, sharp, 切, 剪, 锋利: [knife, scissors]
  write, writing, draw, 写字, 写: [pen, pencil]
  read, reading, 读, 阅读: [reading matter]
  type, typing, 打字: [keyboard, laptop]
  call, calling, 打电话: [phone]
  charge, charging, 充电: [charger, power bank]
  sit, sit on, 坐: [chair, sofa, bench]
  wear, 穿: [apparel]
  rain, raining, 下雨, 挡雨, 遮雨: [umbrella, raincoat]
  unlock, open the door, lock the door, start the car, 开门, 开锁: [key]
  channel, control the tv, turn on the tv, turn off the tv, switch on the tv, watch tv, 换台, 开电视, 看电视: [remote]
  pay, paying, 付钱, 付款: [wallet, money, credit card]
  tell the time, check the time, 看时间: [clock, watch]
  listen to music, play music, 听音乐, 听歌: [headphone, speaker, radio]
  keep warm, keep me warm, 保暖, 取暖: [blanket, coat, sweater, scarf]
  wipe, mop up, 擦: [cloth, sponge, tissue, towel]
  boil water, 烧水: [kettle]
  sweep, 扫地: [broom]
  measure, measuring, 测量: [ruler, tape measure]
  headache, pain, fever, 头疼, 头痛, 止痛, 退烧: [medicine]
  water the plant, 浇花, 浇水: [watering can]
  play with, 玩: [toy]
  teeth, brush my teeth, 刷牙: [toothbrush, toothpaste]
