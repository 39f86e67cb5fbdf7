package classlib

import (
	"strings"

	"github.com/patchproof/patchproof/internal/model/vm"
)

// subclasses lists, under their superclass, the exceptions that add nothing to it. A name without
// a package is in java.lang, and a star marks those whose constructors also take a cause.
var subclasses = map[string]string{
	"Throwable": "Exception* Error*",
	"Error":     "LinkageError* VirtualMachineError ThreadDeath",
	"LinkageError": `NoClassDefFoundError IncompatibleClassChangeError VerifyError ClassCircularityError
		UnsatisfiedLinkError ClassFormatError`,
	"IncompatibleClassChangeError": `NoSuchFieldError NoSuchMethodError IllegalAccessError AbstractMethodError
		InstantiationError`,
	"VirtualMachineError": "StackOverflowError OutOfMemoryError InternalError UnknownError",
	"Exception": `RuntimeException* ReflectiveOperationException* CloneNotSupportedException InterruptedException
		java.io.IOException* java.security.GeneralSecurityException* java.util.zip.DataFormatException
		java.util.concurrent.ExecutionException* java.util.concurrent.TimeoutException
		java.util.concurrent.BrokenBarrierException`,
	"ReflectiveOperationException": `NoSuchFieldException NoSuchMethodException IllegalAccessException
		InstantiationException`,
	"RuntimeException": `NullPointerException ArithmeticException ArrayStoreException ClassCastException
		NegativeArraySizeException IllegalMonitorStateException IndexOutOfBoundsException
		IllegalArgumentException* IllegalStateException* UnsupportedOperationException* SecurityException*
		java.util.NoSuchElementException java.util.ConcurrentModificationException java.util.EmptyStackException
		java.nio.BufferUnderflowException java.nio.BufferOverflowException
		java.util.concurrent.RejectedExecutionException*`,
	"IndexOutOfBoundsException":     "StringIndexOutOfBoundsException",
	"java.io.ObjectStreamException": "java.io.NotSerializableException",
	"IllegalArgumentException":      "NumberFormatException IllegalThreadStateException java.util.IllegalFormatException",
	"IllegalStateException": `java.util.concurrent.CancellationException java.nio.InvalidMarkException
		java.nio.channels.OverlappingFileLockException java.nio.channels.NonWritableChannelException
		java.nio.channels.NonReadableChannelException`,
	"java.io.IOException": `java.io.FileNotFoundException java.io.EOFException java.io.InterruptedIOException
		java.io.UnsupportedEncodingException java.io.UTFDataFormatException java.io.SyncFailedException
		java.io.ObjectStreamException
		java.util.zip.ZipException java.net.MalformedURLException java.nio.channels.ClosedChannelException`,
	"java.security.GeneralSecurityException": `java.security.NoSuchAlgorithmException* java.security.KeyException*
		java.security.SignatureException* java.security.DigestException* java.security.NoSuchProviderException
		java.security.spec.InvalidKeySpecException* java.security.cert.CertificateException*`,
	"java.security.KeyException":              "java.security.InvalidKeyException*",
	"java.security.cert.CertificateException": "java.security.cert.CertificateEncodingException*",
}

func buildExceptionClasses() []vm.ClassDef {
	var constructors []vm.MethodDef
	const cause = "Ljava/lang/Throwable;"
	for _, params := range []string{"", stringType, stringType + cause, cause} {
		sig := "<init>(" + params + ")V"
		callSuper := func(t *vm.Thread, a []vm.Value) vm.Value {
			return t.Call(t.RequireBootClass(cause).FindMethod(sig), a...)
		}
		constructors = append(constructors, vm.MethodDef{Sig: sig, Flags: vm.Public, Func: callSuper})
	}
	var classes []vm.ClassDef
	for super, names := range subclasses {
		for name := range strings.FieldsSeq(names) {
			name, takesCause := strings.CutSuffix(name, "*")
			class := vm.ClassDef{Name: toDescriptor(name), Super: toDescriptor(super), Methods: constructors[:2]}
			if takesCause {
				class.Methods = constructors
			}
			classes = append(classes, class)
		}
	}
	return classes
}
