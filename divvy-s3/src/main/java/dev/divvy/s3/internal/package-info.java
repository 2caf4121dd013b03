/** S3 and the stores that speak its protocol, through Amazon's SDK. */
@NullMarked
package dev.divvy.s3.internal;

import org.jspecify.annotations.NullMarked;
