package missingapi

import (
	"testing"

	"github.com/patchproof/patchproof/internal/android/dex"
)

func TestFind(t *testing.T) {
	listener := dex.NewClass("Lsdk/Listener;", "")
	listener.Interfaces = []string{"Landroid/content/DialogInterface;"}
	user := dex.NewClass("Lsdk/User;", "")
	user.AddField("view", "Landroid/webkit/WebView;", dex.AccPublic)
	app := dex.Classes{dex.NewClass("Lsdk/Work;", "Landroid/app/Service;"), dex.NewClass("Lapp/Cart;", ""), listener, user}
	for _, c := range []struct {
		api              int
		thrown, expected string
	}{
		{19, "NoClassDefFoundError: android.os.StatFs", "android.os.StatFs"},
		{19, "NoClassDefFoundError: android/os/StatFs", "android.os.StatFs"},
		{19, "NoClassDefFoundError: sdk.Listener", "android.content.DialogInterface"},
		{19, "VerifyError: sdk/User", "android.webkit.WebView"},
		{19, "NoSuchMethodError: android.content.Intent.getData", "android.content.Intent.getData"},
		{19, "NoSuchMethodError: android.content.Intent.putExtra", "android.content.Intent.putExtra"},
		{19, "NoSuchMethodError: sdk.Work.getWallpaper", "android.content.ContextWrapper.getWallpaper"},
		{19, "NoSuchFieldError: android.os.Build.SERIAL", "android.os.Build.SERIAL"},
		{19, "NoSuchFieldException: mProviderMap", "android.app.ActivityThread.mProviderMap"},
		{19, "RuntimeException: Unable to start: java.lang.NoClassDefFoundError: android.os.StatFs\n\tat a.B.c(B.java:1)",
			"android.os.StatFs"},
		{22, "NoClassDefFoundError: Failed resolution of: Landroid/os/StatFs;", "android.os.StatFs"},
		{30, "AssertionError: Unable to configure default providers", "the security providers"},
		{22, `ClassNotFoundException: Didn't find class "android.os.StatFs" on path: DexPathList[]`, "android.os.StatFs"},
		{25, "NoSuchMethodError: No virtual method getData()Landroid/net/Uri; in class Landroid/content/Intent; or its " +
			"super classes", "android.content.Intent.getData"},
		{25, "NoSuchFieldError: No static field SERIAL of type Ljava/lang/String; in class Landroid/os/Build; or its " +
			"superclasses", "android.os.Build.SERIAL"},

		// These happen on a device too.
		{19, "NoClassDefFoundError: app.Cart", ""},
		{19, "NoClassDefFoundError: sdk.User", ""},
		{19, "NoClassDefFoundError: android.app.job.JobService", ""},
		{19, "VerifyError: app/Cart", ""},
		{19, "NoSuchMethodError: app.Cart.total", ""},
		{19, "NoSuchMethodError: sdk.Work.total", ""},
		{19, "NoSuchMethodError: android.content.Context.getCodeCacheDir", ""},
		{19, "NoSuchFieldException: pathList", ""},
		{25, "NoSuchMethodError: No virtual method total()I in class Lapp/Cart; or its super classes", ""},
		{28, "NoSuchFieldException: No field mBase in class Landroid/content/ContextWrapper; (declaration of it)", ""},
		{28, "NoSuchMethodException: makeDexElements [class java.util.List]", ""},
	} {
		if actual := Find(c.api, "Caused by: java.lang."+c.thrown, func() dex.Classes { return app }); actual != c.expected {
			t.Errorf("API %d, %s: actual %q, expected %q", c.api, c.thrown, actual, c.expected)
		}
	}
}
