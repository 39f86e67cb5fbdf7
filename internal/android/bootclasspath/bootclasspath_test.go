package bootclasspath

import (
	"slices"
	"testing"
)

func TestHasMatchesEachRelease(t *testing.T) {
	const pathList = "Ldalvik/system/DexPathList;"
	for _, test := range []struct {
		class, member string
		levels        []int
	}{
		{"Ljava/lang/String;", "", Levels},
		{"Ljava/lang/String;", "indexOf(I)I", Levels},
		{"Ljava/lang/String;", "indexOf(J)", nil},
		{"Ljava/lang/String;", "join(Ljava/lang/CharSequence;Ljava/lang/Iterable;)", []int{28}},
		{"Ljava/util/Optional;", "", []int{25, 28}},
		{"Landroid/system/Os;", "", Levels[1:]},
		{pathList, "dexElements", Levels},
		{pathList, "makeDexElements(Ljava/util/ArrayList;Ljava/io/File;Ljava/util/ArrayList;)", []int{19, 21, 22}},
		{"Landroid/app/AppComponentFactory;", "", []int{25, 28}}, // past the record, so it may be there
		{"Landroid/support/v4/app/Fragment;", "", nil},
		{"Lapp/Cart;", "", nil},
		{"LCart;", "total", nil},
	} {
		for _, api := range Levels {
			if actual := HasSymbol(api, test.class, test.member); actual != slices.Contains(test.levels, api) {
				t.Errorf("Has(%d, %s, %q) = %t", api, test.class, test.member, actual)
			}
		}
	}
}

func TestHiddenAPIFlagsAreDecoded(t *testing.T) {
	const public, private = 0x1, 0x2
	for member, expected := range map[[2]string]uint32{
		{"Ldalvik/system/DexPathList;", "dexElements"}:                               private,
		{"Ldalvik/system/VMRuntime;", "setHiddenApiExemptions([Ljava/lang/String;)"}: public | Hidden,
	} {
		if actual := LookupClass(28, member[0]).FindMember(member[1]); actual == nil || actual.Flags != expected {
			t.Errorf("%s: actual %+v", member, actual)
		}
	}
}

func TestLookupReturnsSupertypesAndFlags(t *testing.T) {
	const public, abstract = 0x1, 0x400
	service := LookupClass(19, "Landroid/app/Service;")
	if service == nil || service.Super != "Landroid/content/ContextWrapper;" || service.Flags != public|abstract ||
		!slices.Equal(service.Interfaces, []string{"Landroid/content/ComponentCallbacks2;"}) ||
		!slices.Contains(service.Methods, Member{"onBind", "(Landroid/content/Intent;)Landroid/os/IBinder;",
			public | abstract}) {
		t.Errorf("actual %+v", service)
	}
	if LookupClass(24, "Ljava/lang/Object;") != nil {
		t.Error("API 24 is not on record")
	}
}

func TestFindLevels(t *testing.T) {
	const activity, vibrator = "Landroid/app/Activity;", "Landroid/os/Vibrator;"
	for symbol, expected := range map[[3]string]int{
		{activity}:                            19,
		{"Landroid/app/job/JobInfo;"}:         21,
		{"Ljava/util/Optional;"}:              24,
		{"Landroid/app/NotificationChannel;"}: 26,
		{"Lapp/Cart;"}:                        0,

		{activity, "finish", "()V"}:                              19,
		{activity, "finishAndRemoveTask", "()V"}:                 21,
		{activity, "getColor", "(I)I"}:                           23,
		{activity, "isInMultiWindowMode", "()Z"}:                 24,
		{activity, "isInMultiWindowMode", "(I)Z"}:                0,
		{activity, "total", "()I"}:                               0,
		{vibrator, "vibrate", "(J)V"}:                            19,
		{vibrator, "vibrate", "(Landroid/os/VibrationEffect;)V"}: 26,

		{"Landroid/view/WindowManager$LayoutParams;", "layoutInDisplayCutoutMode", "I"}: 28,
		{"Ljava/lang/reflect/Method;", "getParameterTypes", "()[Ljava/lang/Class;"}:     19,
		{"Ljava/lang/reflect/Method;", "getParameterCount", "()I"}:                      26,
		{"Ljava/util/List;", "removeFirst", "()Ljava/lang/Object;"}:                     35,
		{"Ljava/util/LinkedList;", "removeFirst", "()Ljava/lang/Object;"}:               19,
	} {
		actual := FindClassLevel(symbol[0], 19)
		if symbol[1] != "" {
			actual = FindMemberLevel(symbol[0], symbol[1], symbol[2], 19)
		}
		if actual != expected {
			t.Errorf("%v: actual %d, expected %d", symbol, actual, expected)
		}
	}
}

func TestNoMemberIsListedTwice(t *testing.T) {
	for _, api := range Levels {
		for _, descriptor := range []string{"Landroid/content/Context;", "Landroid/webkit/WebSettings;",
			"Landroid/webkit/CookieManager;"} {
			seen := map[string]bool{}
			for _, m := range LookupClass(api, descriptor).Methods {
				if seen[m.Name+m.Type] {
					t.Errorf("API %d: %s has %s%s twice", api, descriptor, m.Name, m.Type)
				}
				seen[m.Name+m.Type] = true
			}
		}
	}
}
